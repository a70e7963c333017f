#include "gpu/bigint/shared_base.h"

#include <algorithm>
#include <cstring>

#include "gpu/bigint/kernels.h"
#include "gpu/bigint/row_class.h"
#include "gpu/bigint/warp/table_power.h"
#include "gpu/core/bytes.h"

namespace warpcalc::bigint {
namespace {

// The table that rows read is made from one of half its window, and that from the squares.
constexpr uint32_t kLeastWindow = 4;
constexpr uint32_t kMostWindow = 12;

bool AreEqual(std::span<const std::byte> a, std::span<const std::byte> b) {
  return a.size() == b.size() &&
         (a.empty() || a.data() == b.data() || std::memcmp(a.data(), b.data(), a.size()) == 0);
}

// Of the table with this window, for exponents whose length is a multiple of it.
uint64_t Entries(uint64_t bits, uint32_t window) { return bits / window << window; }

}  // namespace

// One job of the chain.
class SharedBase::Step final : public Job {
 public:
  Step(const SharedBase& owner, TableStage stage, const TableJob& job, uint64_t units,
       std::optional<uint64_t> output_at)
      : owner_(owner),
        stage_(stage),
        size_(stage == TableStage::kSquares ? Spread(owner.size_) : owner.size_),
        format_(FormatOf(size_)),
        job_(job),
        units_(units),
        output_at_(output_at) {}

  JobShape Shape(DeviceKind device) const override {
    const bool squares = stage_ == TableStage::kSquares;
    const uint32_t rounds = squares ? SeedSquarings(size_) + job_.places : job_.rounds();
    const uint64_t entry_bytes = size_.entry_words() * kWordBytes;
    JobShape shape = ShapeOfClass(size_.AsVariant(), rounds, device);
    shape.kernel = squares ? &kSquares : &kTableProducts;
    shape.units = units_;
    shape.input = {units_offset(), job_.unit_words * kWordBytes};
    if (job_.makes_entries) shape.output = {0, entry_bytes * (squares ? 2 * job_.places : 1)};
    shape.scratch = {0, squares || !job_.makes_entries ? entry_bytes : 0};
    shape.output_at = output_at_;
    return shape;
  }

  void Stage(Range range, std::span<std::byte> input) const override {
    std::ranges::fill(input, std::byte{0});
    const auto put = [&](const Integer& value, uint64_t offset) {
      std::ranges::copy(value.magnitude(), input.subspan(offset).begin());
    };
    const Arguments shared{{Integer(false, owner_.base_), owner_.modulus_}};
    Store(input, job_, 0);
    Store(input, shared.header(), sizeof(TableJob));
    for (int i = 0; i < 2; ++i)
      put(shared.operands[i], sizeof(TableJob) + format_.Place(i) * kWordBytes);
    if (stage_ == TableStage::kSquares) return;

    uint64_t offset = units_offset();
    for (auto unit = static_cast<uint32_t>(range.first); unit < range.end(); ++unit) {
      if (job_.makes_entries) {
        const uint32_t window = job_.places * job_.window;  // of the new table
        Store(input, (unit >> window) * job_.places, offset);
        Store(input, unit % (1U << window), offset + kWordBytes);
      } else {
        put(owner_.store_.ArgumentsOf(owner_.rows_[unit]).operands[2], offset + kWordBytes);
      }
      offset += job_.unit_words * kWordBytes;
    }
  }

  void Collect(Range range, std::span<const std::byte> output) override {
    if (job_.makes_entries) return;
    for (uint64_t i = 0; i < range.count; ++i) {
      const std::span<std::byte> result = owner_.store_.ResultsOf(owner_.rows_[range.first + i])[0];
      std::copy_n(&output[i * format_.output() * kWordBytes], result.size(), result.begin());
    }
  }

 private:
  uint64_t units_offset() const { return sizeof(TableJob) + format_.input() * kWordBytes; }

  const SharedBase& owner_;
  TableStage stage_;
  SizeClass size_;
  RowFormat format_;
  TableJob job_;
  uint64_t units_;
  std::optional<uint64_t> output_at_;
};

SharedBase::SharedBase(RowStore& store, Routine routine, const Arguments& first)
    : store_(store),
      size_(ClassFor(
          routine, static_cast<int>(std::max(first.operands[0].bits(), first.operands[1].bits())))),
      base_(first.operands[0].magnitude().begin(), first.operands[0].magnitude().end()),
      modulus_(first.operands[1]) {}

SharedBase::~SharedBase() = default;

bool SharedBase::TryAdd(uint32_t row, const Arguments& arguments) {
  const auto& [base, modulus, exponent] = arguments.operands;
  if (!AreEqual(base.magnitude(), base_) || !AreEqual(modulus.magnitude(), modulus_.magnitude()))
    return false;
  rows_.push_back(row);
  longest_exponent_ = std::max(longest_exponent_, static_cast<uint32_t>(exponent.bits()));
  exponent_bits_ += exponent.bits();
  return true;
}

Jobs SharedBase::Plan(const TableBudget& budget) {
  const uint32_t window = ChooseWindow(budget);
  if (window == 0) return {};
  const auto bits = static_cast<uint32_t>(RoundUp(longest_exponent_, window));
  Jobs jobs;
  const auto add = [&](TableStage stage, const TableJob& job, uint64_t units,
                       std::optional<uint64_t> output_at) {
    steps_.push_back(std::make_unique<Step>(*this, stage, job, units, output_at));
    jobs.push_back(steps_.back().get());
  };
  const auto unit_words = [](uint32_t exponent_bits) { return exponent_bits / 32 + 3; };

  TableJob job{.places = bits};
  add(TableStage::kSquares, job, 1, 0);
  for (const uint32_t wider : {window / 2, window}) {
    const uint64_t next = job.table + Entries(bits, job.window) * size_.entry_words() * kWordBytes;
    add(TableStage::kProducts, {job.table, job.window, wider / job.window, unit_words(wider)},
        Entries(bits, wider), next);
    job = {next, wider};
  }
  add(TableStage::kProducts,
      {job.table, window, bits / window, unit_words(bits), /*makes_entries=*/false}, rows_.size(),
      std::nullopt);
  return jobs;
}

// Times are counted in products, each at the rate of a full device.
uint32_t SharedBase::ChooseWindow(const TableBudget& budget) const {
  if (longest_exponent_ == 0) return 0;
  const JobShape shape = ShapeOfClass(size_.AsVariant(), 1, budget.device);
  const double processors = budget.processors;
  const bool on_cpu = budget.device == DeviceKind::kCpu;
  // On the CPU a chain has one core, and GMP's product and remainder take half as long again as a
  // step of its power.
  const double product = on_cpu ? 1.5 * processors : 1;
  // On a card a lone square is taken to last a sixth as long as a full wave of products, and it
  // keeps about a third of the card from other work.
  const double square = on_cpu ? product : shape.units_per_multiprocessor * processors / 18;
  constexpr double kSecondsForThreeSteps = 1e-4;
  const double steps =
      kSecondsForThreeSteps * processors * shape.kernel->RateOn(budget.device) / shape.unit_cost;

  uint32_t best = 0;
  auto least = static_cast<double>(exponent_bits_);
  for (uint32_t window = kLeastWindow; window <= kMostWindow; window += 2) {
    const uint64_t bits = RoundUp(longest_exponent_, window);
    const uint64_t halves = Entries(bits, window / 2);
    const uint64_t entries = Entries(bits, 1) + halves + Entries(bits, window);
    if (entries * size_.entry_words() * kWordBytes > budget.bytes) break;
    const uint64_t products =
        halves * (window / 2 - 1) + Entries(bits, window) + bits / window * rows_.size();
    const double time =
        steps + square * static_cast<double>(bits) + product * static_cast<double>(products);
    if (time < least) {
      least = time;
      best = window;
    }
  }
  return best;
}

}  // namespace warpcalc::bigint
