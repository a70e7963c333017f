#include "server/codecs/bigint/bigint_part.h"

#include <algorithm>

#include "gpu/bigint/fold.h"
#include "gpu/core/clock.h"

namespace warpcalc::server {
namespace {

// The enums list their values in the same order.
static_assert(static_cast<int>(bigint::RowStatus::kNoInverse) + 1 == v1::BigintStatus_MAX);

std::string& BytesOf(v1::Integers& column, v1::IntegerForm form) {
  return form == v1::INTEGER_FORM_BINARY ? *column.mutable_magnitudes() : *column.mutable_text();
}

}  // namespace

bool BigintPart::WorkOnHost() {
  constexpr double kSeconds = 2e-3;
  const double start = Now();
  const bool reads = computation_ == nullptr;
  const bool more = reads ? ReadOperands(start + kSeconds) : WriteAnswers(start + kSeconds);
  const bool is_text = reads ? std::ranges::any_of(run_.cursors, &IntegerCursor::is_text)
                             : batch_->result_form() != v1::INTEGER_FORM_BINARY;
  if (is_text) conversion_seconds_ += Now() - start;
  return more;
}

bool BigintPart::ReadOperands(double deadline) {
  return std::ranges::any_of(run_.operands,
                             [&](const auto& column) { return column->ReadSome(deadline); });
}

absl::StatusOr<Jobs> BigintPart::Prepare() {
  WARPCALC_RETURN_IF_ERROR(batch_->is_fold() ? PrepareFold() : PrepareRows());
  return computation_->NextJobs();
}

// Until now the size of a numeral was known only to within a digit.
absl::Status BigintPart::PrepareRows() {
  const auto rows = static_cast<uint32_t>(run_.rows);
  for (uint32_t row = 0; row < rows; ++row) {
    const bigint::Operation op = batch_->OperationAt(place_.rows.first + row);
    for (size_t i = 0; i < run_.operands.size(); ++i) {
      if (bigint::OperandsOf(op)[i])
        WARPCALC_RETURN_IF_ERROR(run_.operands[i]->CheckSize(row, batch_->LimitOf(op)));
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
  const auto check = [&](const IntegerRun& column, uint32_t row) {
    WARPCALC_RETURN_IF_ERROR(column.CheckWellFormed(row));
    return column.CheckSize(row, batch_->LimitOf(op));
  };
  const std::span<const uint32_t> sizes =
      batch_->group_sizes().subspan(place_.rows.first, run_.rows);
  for (uint32_t row = 0; const uint32_t size : sizes) {
    uint64_t bits = 0;
    for (const uint32_t end = row + size; row < end; ++row) {
      WARPCALC_RETURN_IF_ERROR(check(*run_.operands[0], row));
      bits += BigintBatch::BitsAsFactor(run_.operands[0]->value(row).bits());
    }
    WARPCALC_RETURN_IF_ERROR(batch_->CheckFactors(bits));
  }
  if (run_.cursors[2].size() > 0) WARPCALC_RETURN_IF_ERROR(check(*run_.operands[2], 0));
  // A chain would keep the CPU device to one core, and has no bus to avoid there.
  const DeviceInfo& device = *options_.device;
  const bigint::BufferLimit limit{
      device.kind, device.kind == DeviceKind::kCuda ? ResidentShare(device.pool_bytes) : 0};
  computation_ = std::make_unique<bigint::Fold>(
      op,
      bigint::Values{static_cast<uint32_t>(run_.values),
                     [this](uint32_t row) { return run_.operands[0]->value(row); }},
      run_.cursors[2].size() > 0 ? std::optional(run_.operands[2]->value(0)) : std::nullopt, limit,
      sizes);
  return absl::OkStatus();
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

absl::Status BigintPart::Encode(const Usage& usage) {
  if (sent_ == 0) {
    reply().mutable_batch()->set_conversion_seconds(conversion_seconds_);
    EncodeUsage(usage, *options_.device, *reply().mutable_batch()->mutable_usage());
    if (run_.rows == 1 && options_.streaming && reply().ByteSizeLong() > options_.reply_bytes())
      HoldLongBytes();
  } else {
    reply().Clear();
  }
  reply().set_first_row(place_.first_in_stream);
  if (has_more_replies()) EncodeHeldBytes();
  return absl::OkStatus();
}

bool BigintPart::WriteAnswers(double deadline) {
  v1::BigintResponse& response = *reply().mutable_batch();
  const v1::IntegerForm form = batch_->result_form();
  v1::Integers& results = *response.mutable_result();
  while (answered_ < run_.rows) {
    if (form != v1::INTEGER_FORM_BINARY && Now() > deadline) return true;
    const uint32_t row = answered_++;
    const auto [status, result, remainder] = computation_->answer(row);
    const bool ok = status == bigint::RowStatus::kOk;
    response.add_status(static_cast<v1::BigintStatus>(static_cast<int>(status) + 1));
    AppendInteger(ok ? &result : nullptr, form, results);
    if (!batch_->has_division()) continue;
    const bool divides = batch_->OperationAt(place_.rows.first + row) == bigint::Operation::kDivMod;
    AppendInteger(ok && divides ? &remainder : nullptr, form, *response.mutable_remainder());
  }
  return false;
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
