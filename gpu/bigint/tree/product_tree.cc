#include "gpu/bigint/tree/product_tree.h"

#include "gpu/bigint/kernels.h"
#include "gpu/bigint/row_class.h"
#include "gpu/bigint/warp/size_class.h"
#include "gpu/core/bytes.h"

namespace warpcalc::bigint {
namespace {

// A chain waits for resident memory. So would the last row of a product with this bound, which is
// at most twice the true length: one of its operands is too long for a warp.
constexpr uint64_t kLeastBits = 4 * uint64_t{kMaxWarpBits};

// At most. A factor of one bit is 1.
uint32_t BitsOfProduct(uint32_t a, uint32_t b) { return a == 1 || b == 1 ? a * b : a + b; }

}  // namespace

std::unique_ptr<ProductTree> ProductTree::Plan(const Values& factors, BufferLimit limit) {
  if (factors.count <= 2 || limit.bytes == 0) return nullptr;
  uint32_t bits = 1;
  for (uint32_t i = 0; i < factors.count; ++i) {
    if (factors.at(i).is_zero()) return nullptr;
    bits = BitsOfProduct(bits, static_cast<uint32_t>(factors.at(i).bits()));
  }
  if (bits <= kLeastBits) return nullptr;

  std::unique_ptr<ProductTree> tree(new ProductTree(factors));
  BufferSize buffer;
  for (const Job* job : tree->jobs_) buffer.Include(job->Shape(limit.device));
  if (buffer.total() > limit.bytes) return nullptr;
  tree->result_.resize(DivideRoundingUp(bits, 8));
  return tree;
}

ProductTree::ProductTree(Values factors) : factors_(std::move(factors)) {
  std::vector<Source> level(RoundUp(factors_.count, 2));
  for (uint32_t i = 0; i < factors_.count; ++i) {
    const Integer factor = factors_.at(i);
    level[i].bits = static_cast<uint32_t>(factor.bits());
    negative_ ^= factor.negative();
  }
  for (uint32_t count = factors_.count; count > 1; count = (count + 1) / 2)
    level = AddLevel(std::move(level));
}

std::vector<Source> ProductTree::AddLevel(std::vector<Source> factors) {
  const auto rows = static_cast<uint32_t>(factors.size() / 2);
  Level& level = levels_.emplace_back(Level{std::move(factors)});
  std::vector<Source> products(RoundUp(rows, 2));  // an odd one out is multiplied by 1
  for (uint32_t row = 0; row < rows; ++row) {
    const Source* const pair = &level.factors[size_t{2} * row];
    const Header header{0, {pair[0].bits, pair[1].bits}};
    const uint32_t variant = VariantFor(Routine::kMultiply, header);
    level.jobs.try_emplace(variant, static_cast<RowStore&>(*this), variant)
        .first->second.Add(row, header);
    products[row].bits = BitsOfProduct(pair[0].bits, pair[1].bits);
  }

  const uint64_t factor_bytes = std::exchange(product_bytes_, 0);
  if (rows > 1) {
    for (auto& [variant, job] : level.jobs) {
      job.output_at = product_bytes_;
      for (const uint32_t row : job.rows()) {
        products[row].offset = product_bytes_;
        product_bytes_ += job.format().output() * kWordBytes;
      }
    }
  }
  if (levels_.size() > 1) {
    for (uint64_t end = std::max(factor_bytes, product_bytes_); auto& [variant, job] : level.jobs) {
      job.input_at = RoundUp(end, kAlignment);
      end = *job.input_at + job.rows().size() * job.format().input() * kWordBytes;
      jobs_.push_back(&gathers_.emplace_back(level, variant));
    }
  }
  for (auto& [variant, job] : level.jobs) jobs_.push_back(&job);
  return products;
}

Arguments ProductTree::ArgumentsOf(uint32_t row) const {
  return {{factors_.at(2 * row),
           2 * row + 1 < factors_.count ? factors_.at(2 * row + 1) : Integer::One()}};
}

JobShape ProductTree::Gather::Shape(DeviceKind /*device*/) const {
  const ClassJob& job = level_.jobs.at(variant_);
  const uint32_t words = job.format().input();
  return {.kernel = &kGather,
          .variant = variant_,
          .units = job.rows().size(),
          .unit_cost = static_cast<double>(words),
          .units_per_multiprocessor = 2048.0 / words,
          .input = {0, 2 * sizeof(Source)},
          .output = {0, words * kWordBytes},
          .output_at = job.input_at};
}

void ProductTree::Gather::Stage(Range range, std::span<std::byte> input) const {
  const std::vector<uint32_t>& rows = level_.jobs.at(variant_).rows();
  for (uint64_t i = 0; i < 2 * range.count; ++i)
    Store(input, level_.factors[size_t{2} * rows[range.first + i / 2] + i % 2], i * sizeof(Source));
}

}  // namespace warpcalc::bigint
