#include "server/codecs/bigint/bigint_batch.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "absl/strings/str_cat.h"
#include "gpu/bigint/fold.h"
#include "gpu/bigint/text.h"
#include "gpu/bigint/tree/batch_gcd.h"
#include "gpu/core/column.h"

namespace warpcalc::server {
namespace {

using bigint::Operation;

// The enums list their values in the same order.
static_assert(static_cast<int>(Operation::kPow) + 1 == v1::BigintOp_MAX);

constexpr uint64_t kBytesPerValue = bigint::Calculator::kHostBytesPerRow;
constexpr SizeLimit kModularLimit{"modular_bits", bigint::kMaxModularBits};

// Names the row whose result is over a limit.
absl::Status InRow(const absl::Status& refusal, uint64_t row) {
  ErrorDetail detail = DetailOf(refusal);
  detail.field = absl::StrCat("result[", row, "]");
  return WithDetail({refusal.code(), absl::StrCat(detail.field, ": ", refusal.message())}, detail);
}

}  // namespace

// Upper bounds.
struct BigintBatch::Needs {
  DeviceKind device_kind;
  uint64_t reply_bytes = 0;
  uint64_t host_bytes = 0;
  uint64_t conversion_bytes = 0;  // values are converted one at a time
  double seconds = 0;             // of one processor
  double conversion_seconds = 0;

  double TotalSeconds(const DeviceInfo& device) const {
    return seconds / device.processors + conversion_seconds;
  }

  bool FillPart(const CodecOptions& options) const {
    return TotalSeconds(*options.device) >= options.part_seconds() ||
           host_bytes + 3 * reply_bytes >= options.part_host_bytes();
  }

  // Text is held beside its binary, in a buffer that grows. Only the first run to use a shared
  // value converts it.
  void AddOperand(const IntegerCursor& cursor, bool converts = true) {
    const uint64_t bytes = cursor.most_bytes();
    host_bytes += IntegerRun::kHostBytesPerRow + bytes * (cursor.is_text() ? 5 : 1);
    if (cursor.is_text() && converts) AddConversion(bytes, cursor.decimal_digits());
  }

  // Hex has no decimal digits.
  void AddConversion(uint64_t bytes, uint64_t decimal_digits) {
    if (decimal_digits > bigint::kMostHostDigits) {
      seconds += bigint::DecimalJobs::EstimateSeconds(decimal_digits, device_kind);
      if (device_kind == DeviceKind::kCuda) return;
    } else {
      conversion_seconds += bigint::ConversionSeconds(decimal_digits);
    }
    conversion_bytes =
        std::max(conversion_bytes, bigint::ConversionBytes(bytes, decimal_digits > 0 ? 10 : 16));
  }
};

absl::StatusOr<std::shared_ptr<BigintBatch>> BigintBatch::Read(
    std::shared_ptr<const v1::BigintRequest> request, uint64_t first_row, DeviceKind device) {
  auto batch = std::make_shared<BigintBatch>();
  WARPCALC_RETURN_IF_ERROR(
      CheckEnum("fold", request->fold(), *v1::BigintFold_descriptor(), Unspecified::kAllowed));
  WARPCALC_RETURN_IF_ERROR(CheckEnum("result_form", request->result_form(),
                                     *v1::IntegerForm_descriptor(), Unspecified::kAllowed));
  if (request->fold() != v1::BIGINT_FOLD_UNSPECIFIED) first_row = 0;
  const std::array opened = {IntegerCursor::Open("a", request->a(), first_row),
                             IntegerCursor::Open("b", request->b(), first_row),
                             IntegerCursor::Open("m", request->m(), first_row)};
  for (size_t i = 0; i < opened.size(); ++i) {
    if (!opened[i].ok()) return opened[i].status();
    batch->cursors_[i] = *opened[i];
  }
  batch->request_ = std::move(request);
  batch->device_ = device;
  batch->first_row_ = first_row;
  WARPCALC_RETURN_IF_ERROR(batch->is_fold() ? batch->CountRowsOfFold()
                                            : batch->CountRowsOfOperations());
  return batch;
}

v1::IntegerForm BigintBatch::result_form() const {
  if (request_->result_form() != v1::INTEGER_FORM_UNSPECIFIED) return request_->result_form();
  return request_->a().has_text() ? v1::INTEGER_FORM_DECIMAL : v1::INTEGER_FORM_BINARY;
}

Operation BigintBatch::OperationAt(uint64_t row) const {
  if (is_fold())
    return request_->fold() == v1::BIGINT_FOLD_SUM ? Operation::kAdd : Operation::kMultiply;
  return static_cast<Operation>(Column<int>{SpanOf(request_->op())}[row] - 1);
}

std::span<const uint32_t> BigintBatch::group_sizes() const {
  return request_->group_sizes().empty() ? std::span(&values_, 1) : SpanOf(request_->group_sizes());
}

SizeLimit BigintBatch::LimitOf(Operation op, size_t column, uint64_t a_bits,
                               bool negative_b) const {
  const bool needs_warp = op == Operation::kIsPrime || op == Operation::kModInverse ||
                          (op == Operation::kModExp && negative_b && column != 1) ||
                          (op == Operation::kGcd && a_bits > kModularLimit.bits && column == 1);
  if (needs_warp && bigint::OperandsOf(op)[column]) return kModularLimit;
  if (op == Operation::kModExp && column > 0) return {"power_bits", bigint::MaxPowerBits(device_)};
  return {"operand_bits", bigint::MaxOperandBits(device_)};
}

SizeLimit BigintBatch::LimitOfFold() const {
  return is_batch_gcd() || cursors_[2].size() > 0 ? kModularLimit : LimitOf(Operation::kAdd, 0);
}

absl::StatusOr<BigintBatch::Run> BigintBatch::NextRun(Range rest, const CodecOptions& options) {
  Run run{.cursors = cursors_};
  Needs needs{device_};
  if (is_batch_gcd()) {
    WARPCALC_RETURN_IF_ERROR(MeasureBatchGcd(options, run, needs));
  } else if (is_fold()) {
    WARPCALC_RETURN_IF_ERROR(MeasureGroups(rest, options, run, needs));
  } else {
    const absl::StatusOr<uint64_t> rows = MeasureRows(rest, options, needs);
    if (!rows.ok()) return rows.status();
    run.rows = *rows;
  }
  if (!options.streaming && needs.reply_bytes > options.reply_bytes())
    return options.ReplyTooLarge(needs.reply_bytes);
  // The engine judges one task at a time, and the first may be the smallest.
  if (const double seconds = needs.TotalSeconds(*options.device); seconds > kMaxWorkSeconds) {
    return NeverFits("work_seconds", static_cast<uint64_t>(std::ceil(seconds)), kMaxWorkSeconds,
                     "seconds of device time", "send the work in several requests");
  }
  awaited_.clear();
  for (size_t i = 0; i < shared_.size(); ++i) {
    const IntegerCursor& cursor = run.cursors[i];
    if (shared_[i] != nullptr) {
      run.operands[i] = shared_[i];
      if (cursor.decimal_digits() > bigint::kMostHostDigits) awaited_.push_back(shared_[i]);
      continue;
    }
    const bool is_folded = is_fold() && i == 0;  // so each value belongs to one run
    run.operands[i] = std::make_shared<IntegerRun>(cursor, is_folded ? run.values : run.rows);
    if (cursor.size() == 1 && !is_folded) shared_[i] = run.operands[i];
  }
  // A reply is a growing string and then its copy on the wire.
  run.host_bytes = needs.host_bytes + needs.conversion_bytes + 3 * needs.reply_bytes;
  return run;
}

bool BigintBatch::AwaitsSharedDecimal() const {
  return !std::ranges::all_of(awaited_, &IntegerRun::is_complete);
}

absl::Status BigintBatch::CheckFactors(uint64_t bits) const {
  const SizeLimit limit = LimitOfFold();
  if (request_->fold() != v1::BIGINT_FOLD_PRODUCT || cursors_[2].size() > 0 || bits <= limit.bits)
    return absl::OkStatus();
  return NeverFits(limit.name, bits, limit.bits, "bits in all its factors", "fold fewer at a time");
}

absl::Status BigintBatch::CheckBatchGcd(uint64_t longest_bits) const {
  const uint64_t bits = bigint::BatchGcd::PaddedBits(values_, longest_bits);
  const SizeLimit limit = LimitOf(Operation::kMultiply, 0);
  if (bits <= limit.bits) return absl::OkStatus();
  return NeverFits(limit.name, bits, limit.bits, "bits, with each value counted as the longest",
                   "send fewer values");
}

absl::Status BigintBatch::CountRowsOfFold() {
  const auto values = [](int64_t count) { return absl::StrCat(count, " values"); };
  if (request_->op_size() > 0)
    return InvalidField("op", values(request_->op_size()), "none in a fold");
  if (cursors_[1].size() > 0)
    return InvalidField("b", values(cursors_[1].size()), "none in a fold");
  if (cursors_[2].size() > 1)
    return InvalidField("m", values(cursors_[2].size()), "at most 1 in a fold");
  values_ = static_cast<uint32_t>(cursors_[0].size());
  if (is_batch_gcd()) {
    if (cursors_[2].size() > 0) return InvalidField("m", values(1), "none in a batch gcd");
    if (!request_->group_sizes().empty())
      return InvalidField("group_sizes", values(request_->group_sizes_size()),
                          "none in a batch gcd");
    rows_ = values_;
    return absl::OkStatus();
  }
  const std::span<const uint32_t> sizes = group_sizes();
  if (const int64_t total = std::accumulate(sizes.begin(), sizes.end(), int64_t{0});
      total != values_) {
    return InvalidField("group_sizes", "a total of " + values(total),
                        absl::StrCat(values_, " as in a"));
  }
  rows_ = static_cast<uint32_t>(sizes.size());
  return absl::OkStatus();
}

absl::Status BigintBatch::CountRowsOfOperations() {
  if (!request_->group_sizes().empty()) {
    return InvalidField("group_sizes", absl::StrCat(request_->group_sizes_size(), " values"),
                        "none without a fold");
  }
  WARPCALC_RETURN_IF_ERROR(CheckEnums("op", SpanOf(request_->op()), *v1::BigintOp_descriptor()));
  std::array<bool, 3> needed{};
  for (int row = 0; row < request_->op_size(); ++row) {
    const Operation op = OperationAt(row);
    for (size_t i = 0; i < needed.size(); ++i) needed[i] |= bigint::OperandsOf(op)[i];
    has_division_ |= op == Operation::kDivMod;
  }
  const absl::StatusOr<uint32_t> rows = CountRows({{"op", request_->op_size()},
                                                   {"a", cursors_[0].size()},
                                                   {"b", cursors_[1].size(), needed[1]},
                                                   {"m", cursors_[2].size(), needed[2]}});
  rows_ = rows.value_or(0);
  for (size_t i = 1; i < needed.size(); ++i) {
    if (!needed[i]) cursors_[i] = IntegerCursor();
  }
  return rows.status();
}

absl::Status BigintBatch::AddResult(uint64_t bytes, Needs& needs) const {
  const v1::IntegerForm form = result_form();
  uint64_t written = form == v1::INTEGER_FORM_BINARY ? bytes : 2 * bytes;
  if (form == v1::INTEGER_FORM_HEX) needs.AddConversion(bytes, 0);
  if (form == v1::INTEGER_FORM_DECIMAL) {
    written = bigint::MostDecimalDigits(bytes);
    if (const uint64_t most = bigint::MaxDecimalDigits(device_); written > most)
      return NeverFits("decimal_digits", written, most, "digits for a result",
                       "ask for it in hex or binary");
    needs.AddConversion(bytes, written);
    if (written > bigint::kMostHostDigits)
      needs.host_bytes += bigint::DecimalJobs::HostBytes(written);
  }
  needs.reply_bytes += written + 6;  // a status, and a size or else a sign, a prefix and a comma
  needs.host_bytes += bytes + sizeof(int64_t);
  return absl::OkStatus();
}

// `bytes` are those of the current operands, and are left as ResultBytes takes them.
absl::Status BigintBatch::AddResultsOfRow(Operation op, std::array<uint64_t, 3>& bytes,
                                          Needs& needs) const {
  if (op == Operation::kPow) {
    const absl::StatusOr<uint64_t> power = BytesOfPow();
    if (!power.ok()) return power.status();
    bytes[2] = *power;
  }
  const auto [result, remainder] = bigint::ResultBytes(op, bytes);
  WARPCALC_RETURN_IF_ERROR(AddResult(result, needs));
  return has_division_ ? AddResult(remainder, needs) : absl::OkStatus();
}

absl::StatusOr<uint64_t> BigintBatch::MeasureRows(Range rest, const CodecOptions& options,
                                                  Needs& needs) {
  std::pair<Operation, std::array<uint64_t, 3>> last{};  // neighbours are mostly alike
  double last_seconds = 0;
  uint64_t rows = 0;
  for (; rows < rest.count && !needs.FillPart(options); ++rows) {
    const Operation op = OperationAt(rest.first + rows);
    const bool negative_b = cursors_[1].negative();
    Needs with = needs;
    std::array<uint64_t, 3> bytes{};
    for (size_t i = 0; i < bytes.size(); ++i) {
      const IntegerCursor& cursor = cursors_[i];
      WARPCALC_RETURN_IF_ERROR(
          cursor.CheckSize(LimitOf(op, i, cursors_[0].least_bits(), negative_b)));
      bytes[i] = cursor.most_bytes();
      if (cursor.size() > 1 || rows == 0) with.AddOperand(cursor, shared_[i] == nullptr);
    }
    if (const absl::Status status = AddResultsOfRow(op, bytes, with); !status.ok())
      return InRow(status, first_row_ + rest.first + rows);
    if (options.streaming && rows > 0 && with.reply_bytes > options.reply_bytes()) break;

    if (std::exchange(last, {op, bytes}) != std::pair(op, bytes))
      last_seconds = bigint::EstimateSeconds(op, bytes, device_);
    with.seconds += last_seconds;
    with.host_bytes += kBytesPerValue;
    needs = with;
    for (IntegerCursor& cursor : cursors_) cursor.Advance();
  }
  return rows;
}

absl::StatusOr<uint64_t> BigintBatch::BytesOfPow() const {
  const auto& [base, exponent, unused] = cursors_;
  const double bits = exponent.negative() ? 0 : bigint::BitsOfPower(base.Log2(), exponent.Log2());
  const auto needed = static_cast<uint64_t>(std::min(bits, 1e19));
  if (const SizeLimit limit = LimitOf(Operation::kPow, 0); needed > limit.bits)
    return NeverFits(limit.name, needed, limit.bits, "bits for a power", "give it a modulus");
  return needed / 8 + 1;
}

absl::Status BigintBatch::MeasureBatchGcd(const CodecOptions& options, Run& run, Needs& needs) {
  uint64_t longest = 0;
  uint64_t surely_longest = 0;
  IntegerCursor& values = cursors_[0];
  for (uint32_t i = 0; i < values_; ++i, values.Advance()) {
    WARPCALC_RETURN_IF_ERROR(values.CheckSize(LimitOfFold()));
    needs.AddOperand(values);
    WARPCALC_RETURN_IF_ERROR(AddResult(values.most_bytes(), needs));
    longest = std::max(longest, values.most_bits());
    surely_longest = std::max(surely_longest, values.least_bits());
  }
  WARPCALC_RETURN_IF_ERROR(CheckBatchGcd(surely_longest));
  needs.host_bytes += bigint::BatchGcd::HostBytes(values_, longest);
  if (options.streaming) needs.reply_bytes = std::min(needs.reply_bytes, options.reply_bytes());
  run.rows = run.values = values_;
  return absl::OkStatus();
}

absl::Status BigintBatch::MeasureGroups(Range rest, const CodecOptions& options, Run& run,
                                        Needs& needs) {
  const IntegerCursor& modulus = cursors_[2];
  WARPCALC_RETURN_IF_ERROR(modulus.CheckSize(LimitOfFold()));
  needs.AddOperand(modulus, shared_[2] == nullptr);
  for (const uint32_t count : group_sizes().subspan(rest.first)) {
    if (run.rows > 0 && needs.FillPart(options)) break;
    Needs with = needs;
    IntegerCursor values = cursors_[0];
    WARPCALC_RETURN_IF_ERROR(MeasureGroup(count, values, with));
    if (options.streaming && run.rows > 0 && with.reply_bytes > options.reply_bytes()) break;
    needs = with;
    cursors_[0] = values;
    ++run.rows;
    run.values += count;
  }
  return absl::OkStatus();
}

absl::Status BigintBatch::MeasureGroup(uint64_t count, IntegerCursor& values, Needs& needs) const {
  const Operation op = OperationAt(0);
  const IntegerCursor& modulus = cursors_[2];
  uint64_t total_bits = 0;
  uint64_t least_bits = 0;
  uint64_t longest = 0;
  for (uint64_t i = 0; i < count; ++i, values.Advance()) {
    WARPCALC_RETURN_IF_ERROR(values.CheckSize(LimitOfFold()));
    needs.AddOperand(values);
    total_bits += values.most_bits();
    least_bits += BitsAsFactor(values.least_bits());
    longest = std::max(longest, values.most_bytes());
  }

  // Two levels are held at a time, which have fewer results between them than there are values.
  const uint64_t total = DivideRoundingUp(total_bits, 8);
  needs.host_bytes +=
      count * (bigint::Fold::kHostBytesPerValue + 2) + bigint::Fold::kHostBytesPerGroup;
  if (op == Operation::kAdd) {
    needs.host_bytes += 2 * (total + longest + modulus.most_bytes());
    return AddResult(modulus.size() > 0 ? modulus.most_bytes() : longest + sizeof(uint32_t), needs);
  }
  if (modulus.size() > 0) {
    needs.host_bytes += (count + 2) * modulus.most_bytes();
    needs.seconds += static_cast<double>(std::max<uint64_t>(count, 1)) *
                     bigint::EstimateSeconds(Operation::kModMultiply,
                                             {longest, longest, modulus.most_bytes()}, device_);
    return AddResult(modulus.most_bytes(), needs);
  }
  WARPCALC_RETURN_IF_ERROR(CheckFactors(least_bits));
  needs.host_bytes += 2 * total;
  return AddResult(total + 1, needs);
}

}  // namespace warpcalc::server
