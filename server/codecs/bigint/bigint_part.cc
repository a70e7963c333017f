#include "server/codecs/bigint/bigint_part.h"

#include <algorithm>
#include <utility>

#include "gpu/bigint/fold.h"
#include "gpu/bigint/text.h"
#include "gpu/bigint/tree/batch_gcd.h"
#include "gpu/core/clock.h"

namespace warpcalc::server {
namespace {

// The enums list their values in the same order.
static_assert(static_cast<int>(bigint::RowStatus::kNegativeOperand) + 1 == v1::BigintStatus_MAX);

std::string& BytesOf(v1::Integers& column, v1::IntegerForm form) {
  return form == v1::INTEGER_FORM_BINARY ? *column.mutable_magnitudes() : *column.mutable_text();
}

}  // namespace

bool BigintPart::WorkOnHost() {
  constexpr double kSeconds = 2e-3;
  const double start = Now();
  if (!refusal_.ok()) return false;
  const bool reads = stage_ == Stage::kReadingOnHost;
  const bool more = reads ? ReadOperands(start + kSeconds) : WriteAnswers(start + kSeconds);
  const bool is_text = reads ? std::ranges::any_of(run_.cursors, &IntegerCursor::is_text)
                             : batch_->result_form() != v1::INTEGER_FORM_BINARY;
  if (is_text) conversion_seconds_ += Now() - start;
  return more;
}

bool BigintPart::ReadOperands(double deadline) {
  return std::ranges::any_of(
      run_.operands, [&](const auto& column) { return column->ReadSome(deadline, reading_); });
}

absl::StatusOr<Jobs> BigintPart::Prepare() {
  stage_ = Stage::kReadingOnDevice;
  if (Jobs jobs = reading_.jobs(); !jobs.empty()) return jobs;
  WARPCALC_RETURN_IF_ERROR(BeginComputing());
  return computation_->NextJobs();
}

Jobs BigintPart::Continue() {
  if (stage_ == Stage::kReadingOnDevice) refusal_ = BeginComputing();
  if (!refusal_.ok() || stage_ == Stage::kWriting) return {};
  if (Jobs jobs = computation_->NextJobs(); !jobs.empty()) return jobs;
  stage_ = Stage::kWriting;
  return PrintLongDecimals();
}

// Until now the size of a numeral was known only to within a digit.
absl::Status BigintPart::BeginComputing() {
  stage_ = Stage::kComputing;
  for (const auto& column : run_.operands) column->TakeDecimals(reading_);
  if (batch_->is_batch_gcd()) return PrepareBatchGcd();
  return batch_->is_fold() ? PrepareFold() : PrepareRows();
}

absl::Status BigintPart::PrepareRows() {
  const auto rows = static_cast<uint32_t>(run_.rows);
  const auto& [a, b, m] = run_.operands;
  for (uint32_t row = 0; row < rows; ++row) {
    const bigint::Operation op = batch_->OperationAt(place_.rows.first + row);
    for (size_t i = 0; i < run_.operands.size(); ++i) {
      if (!bigint::OperandsOf(op)[i]) continue;
      const SizeLimit limit =
          batch_->LimitOf(op, i, a->value(row).bits(), b->value(row).negative());
      WARPCALC_RETURN_IF_ERROR(run_.operands[i]->CheckSize(row, limit));
    }
  }
  const DeviceInfo& device = *options_.device;
  computation_ = std::make_unique<bigint::Calculator>(
      bigint::Rows{rows, [this](uint32_t row) { return RowAt(row); }}, device.fast_fp64,
      bigint::TableBudget::ForPool(device.kind, device.processors, device.pool_bytes));
  return absl::OkStatus();
}

absl::Status BigintPart::PrepareFold() {
  const bigint::Operation op = batch_->OperationAt(0);
  const std::span<const uint32_t> sizes =
      batch_->group_sizes().subspan(place_.rows.first, run_.rows);
  for (uint32_t row = 0; const uint32_t size : sizes) {
    uint64_t bits = 0;
    for (const uint32_t end = row + size; row < end; ++row) {
      WARPCALC_RETURN_IF_ERROR(CheckValueOfFold(0, row));
      bits += BigintBatch::BitsAsFactor(run_.operands[0]->value(row).bits());
    }
    WARPCALC_RETURN_IF_ERROR(batch_->CheckFactors(bits));
  }
  if (run_.cursors[2].size() > 0) WARPCALC_RETURN_IF_ERROR(CheckValueOfFold(2, 0));
  // A chain would keep the CPU device to one core, and has no bus to avoid there.
  const DeviceInfo& device = *options_.device;
  const bigint::BufferLimit limit{
      device.kind, device.kind == DeviceKind::kCuda ? ResidentShare(device.pool_bytes) : 0};
  computation_ = std::make_unique<bigint::Fold>(
      op, ValuesOfFold(),
      run_.cursors[2].size() > 0 ? std::optional(run_.operands[2]->value(0)) : std::nullopt, limit,
      sizes);
  return absl::OkStatus();
}

absl::Status BigintPart::PrepareBatchGcd() {
  uint64_t longest_bits = 0;
  for (uint32_t row = 0; row < run_.values; ++row) {
    WARPCALC_RETURN_IF_ERROR(CheckValueOfFold(0, row));
    longest_bits = std::max(longest_bits, run_.operands[0]->value(row).bits());
  }
  WARPCALC_RETURN_IF_ERROR(batch_->CheckBatchGcd(longest_bits));
  computation_ = std::make_unique<bigint::BatchGcd>(ValuesOfFold(),
                                                    bigint::PlanOptions{options_.device->kind});
  return absl::OkStatus();
}

absl::Status BigintPart::CheckValueOfFold(size_t column, uint32_t row) const {
  WARPCALC_RETURN_IF_ERROR(run_.operands[column]->CheckWellFormed(row));
  return run_.operands[column]->CheckSize(row, batch_->LimitOfFold());
}

bigint::Values BigintPart::ValuesOfFold() const {
  return {static_cast<uint32_t>(run_.values),
          [this](uint32_t row) { return run_.operands[0]->value(row); }};
}

bigint::Row BigintPart::RowAt(uint32_t row) const {
  const auto& [a, b, m] = run_.operands;
  const bigint::Operation op = batch_->OperationAt(place_.rows.first + row);
  const std::array<bool, 3> needs = bigint::OperandsOf(op);
  return {.op = op,
          .a = a->value(row),
          .b = b->value(row),
          .m = m->value(row),
          .floor = batch_->request().floor(),
          .malformed = a->is_malformed(row) || (needs[1] && b->is_malformed(row)) ||
                       (needs[2] && m->is_malformed(row))};
}

bool BigintPart::IsLongDecimal(const bigint::Integer& value) const {
  return bigint::MostDecimalDigits(value.magnitude().size()) > bigint::kMostHostDigits &&
         batch_->result_form() == v1::INTEGER_FORM_DECIMAL;
}

Jobs BigintPart::PrintLongDecimals() {
  if (batch_->result_form() != v1::INTEGER_FORM_DECIMAL) return {};
  for (uint32_t row = 0; row < run_.rows; ++row) {
    const bigint::Answer answer = computation_->answer(row);
    for (const bigint::Integer& value : {answer.result, answer.remainder}) {
      if (IsLongDecimal(value)) printing_.Print(value);
    }
  }
  return printing_.jobs();
}

absl::Status BigintPart::Encode(const Usage& usage) {
  WARPCALC_RETURN_IF_ERROR(refusal_);
  if (sent_ == 0) {
    reply().mutable_batch()->set_conversion_seconds(std::exchange(conversion_seconds_, 0));
    EncodeUsage(usage, *options_.device, *reply().mutable_batch()->mutable_usage());
    if (run_.rows == 1 && options_.streaming && reply().ByteSizeLong() > options_.reply_bytes())
      HoldLongBytes();
    reply().set_first_row(place_.first_in_stream + std::exchange(replied_, answered_));
  } else {
    reply().Clear();
    reply().set_first_row(place_.first_in_stream);
  }
  if (sent_ < held_[0].size() + held_[1].size()) EncodeHeldBytes();
  return absl::OkStatus();
}

bool BigintPart::WriteAnswers(double deadline) {
  if (answered_ > 0 && answered_ == replied_ && sent_ == 0) reply().Clear();
  v1::BigintResponse& response = *reply().mutable_batch();
  const v1::IntegerForm form = batch_->result_form();
  v1::Integers& results = *response.mutable_result();
  // Other runs have been cut to fit one reply. No value here is longer than the half left over.
  const auto is_full = [&] {
    return batch_->is_batch_gcd() && options_.streaming &&
           BytesOf(results, form).size() + 6 * uint64_t{answered_ - replied_} >
               options_.reply_bytes() / 2;
  };
  while (answered_ < run_.rows && (answered_ == replied_ || !is_full())) {
    if (form != v1::INTEGER_FORM_BINARY && Now() > deadline) return true;
    const uint32_t row = answered_++;
    const auto [status, result, remainder] = computation_->answer(row);
    const bool ok = status == bigint::RowStatus::kOk;
    response.add_status(static_cast<v1::BigintStatus>(static_cast<int>(status) + 1));
    Write(ok ? &result : nullptr, results);
    if (!batch_->has_division()) continue;
    const bool divides = batch_->OperationAt(place_.rows.first + row) == bigint::Operation::kDivMod;
    Write(ok && divides ? &remainder : nullptr, *response.mutable_remainder());
  }
  return false;
}

void BigintPart::Write(const bigint::Integer* value, v1::Integers& column) {
  if (value != nullptr && IsLongDecimal(*value))
    return AppendDecimal(value->negative(), printing_.digits(printed_++), column);
  AppendInteger(value, batch_->result_form(), column);
}

void BigintPart::HoldLongBytes() {
  v1::BigintResponse& response = *reply().mutable_batch();
  const v1::IntegerForm form = batch_->result_form();
  held_[0].swap(BytesOf(*response.mutable_result(), form));
  if (response.has_remainder()) held_[1].swap(BytesOf(*response.mutable_remainder(), form));
}

void BigintPart::EncodeHeldBytes() {
  v1::BigintResponse& response = *reply().mutable_batch();
  const bool of_result = sent_ < held_[0].size();
  std::string& bytes =
      BytesOf(of_result ? *response.mutable_result() : *response.mutable_remainder(),
              batch_->result_form());
  bytes.assign(held_[of_result ? 0 : 1], of_result ? sent_ : sent_ - held_[0].size(),
               options_.reply_bytes());
  sent_ += bytes.size();
  reply().set_more(has_more_replies());
}

}  // namespace warpcalc::server
