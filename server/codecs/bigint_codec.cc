#include "server/codecs/bigint_codec.h"

#include <algorithm>

#include "gpu/bigint/job.h"
#include "gpu/bigint/kernels.h"
#include "gpu/bigint/text.h"
#include "gpu/core/column.h"

namespace warpcalc::server {
namespace {

// The enums list their values in the same order.
static_assert(static_cast<int>(bigint::Operation::kModExp) + 1 == v1::BigintOp_MAX);
static_assert(static_cast<int>(bigint::RowStatus::kNegativeExponent) + 1 == v1::BigintStatus_MAX);

bigint::Operation OperationAt(const v1::BigintRequest& request, uint64_t row) {
  return static_cast<bigint::Operation>(Column<int>(SpanOf(request.op()))[row] - 1);
}

bool WantsDecimal(const v1::BigintRequest& request) {
  if (request.result_form() == v1::INTEGER_FORM_UNSPECIFIED) return request.a().has_text();
  return request.result_form() == v1::INTEGER_FORM_DECIMAL;
}

// A byte is under 2.5 digits. The rest covers the status, and a size or a sign and comma.
uint64_t ReplyBytes(uint64_t result_bytes, bool decimal) {
  return (decimal ? result_bytes * 5 / 2 : result_bytes) + 4;
}

class BigintPart final : public TypedPart<v1::BigintStreamResponse> {
 public:
  BigintPart(std::shared_ptr<const v1::BigintRequest> request, const BigintCodec::Cursors& cursors,
             const RowCutter::Run& run, uint64_t host_bytes, const DeviceInfo& device)
      : request_(std::move(request)),
        cursors_(cursors),
        run_(run),
        host_bytes_(host_bytes),
        device_(device) {}

  uint64_t host_bytes() const override { return host_bytes_; }

  absl::StatusOr<Jobs> Prepare() override {
    for (size_t i = 0; i < operands_.size(); ++i) {
      WARPCALC_RETURN_IF_ERROR(operands_[i].Read(cursors_[i], run_.rows.count));
    }
    calculator_ = std::make_unique<bigint::Calculator>(bigint::Rows{
        static_cast<uint32_t>(run_.rows.count), [this](uint32_t row) { return RowAt(row); }});
    return calculator_->jobs();
  }

  absl::Status Encode(const Usage& usage) override {
    reply().set_first_row(run_.first_in_stream);
    v1::BigintResponse& batch = *reply().mutable_batch();
    v1::Integers& results = *batch.mutable_result();
    const bool decimal = WantsDecimal(*request_);
    for (uint32_t row = 0; row < run_.rows.count; ++row) {
      const bigint::RowStatus status = calculator_->status(row);
      const bigint::Integer value = calculator_->result(row);
      batch.add_status(static_cast<v1::BigintStatus>(static_cast<int>(status) + 1));
      if (decimal) {
        std::string& text = *results.mutable_text();
        if (row > 0) text += ',';
        if (status == bigint::RowStatus::kOk) bigint::AppendDecimal(value, text);
      } else {
        const std::span<const std::byte> bytes = value.magnitude();
        results.mutable_magnitudes()->append(reinterpret_cast<const char*>(bytes.data()),
                                             bytes.size());
        results.add_sizes(value.negative() ? -std::ssize(bytes) : std::ssize(bytes));
      }
    }
    EncodeUsage(usage, device_, *batch.mutable_usage());
    return absl::OkStatus();
  }

 private:
  bigint::Row RowAt(uint32_t row) const {
    const auto& [a, b, m] = operands_;
    const bigint::Operation op = OperationAt(*request_, run_.rows.first + row);
    return {.op = op,
            .a = a.value(row),
            .b = b.value(row),
            .m = m.value(row),
            .malformed = a.is_malformed(row) || b.is_malformed(row) ||
                         (op == bigint::Operation::kModExp && m.is_malformed(row))};
  }

  std::shared_ptr<const v1::BigintRequest> request_;
  BigintCodec::Cursors cursors_;
  RowCutter::Run run_;
  uint64_t host_bytes_;
  const DeviceInfo& device_;
  std::array<IntegerRun, 3> operands_;
  std::unique_ptr<bigint::Calculator> calculator_;
};

}  // namespace

absl::Status BigintCodec::Take(std::shared_ptr<const Request> request) {
  const uint64_t first_row = cutter_.rows_cut();
  const std::array opened = {IntegerCursor::Open("a", request->a(), first_row),
                             IntegerCursor::Open("b", request->b(), first_row),
                             IntegerCursor::Open("m", request->m(), first_row)};
  for (size_t i = 0; i < opened.size(); ++i) {
    if (!opened[i].ok()) return opened[i].status();
    cursors_[i] = *opened[i];
  }
  const bool needs_modulus = std::ranges::count(request->op(), v1::BIGINT_OP_MODEXP) > 0;
  const absl::StatusOr<uint32_t> rows = CountRows({{"op", request->op_size()},
                                                   {"a", cursors_[0].size()},
                                                   {"b", cursors_[1].size()},
                                                   {"m", cursors_[2].size(), needs_modulus}});
  if (!rows.ok()) return rows.status();
  WARPCALC_RETURN_IF_ERROR(CheckEnums("op", SpanOf(request->op()), *v1::BigintOp_descriptor()));
  WARPCALC_RETURN_IF_ERROR(CheckEnum("result_form", request->result_form(),
                                     *v1::IntegerForm_descriptor(), Unspecified::kAllowed));
  request_ = std::move(request);
  cutter_.BeginMessage(*rows);
  return absl::OkStatus();
}

absl::StatusOr<std::unique_ptr<Part>> BigintCodec::Next() {
  if (!cutter_.has_more()) {
    request_.reset();
    return nullptr;
  }
  const Cursors start = cursors_;
  const Range rest = cutter_.rest();
  const bool decimal = WantsDecimal(*request_);
  uint64_t rows = 0;
  uint64_t reply_bytes = 0;
  uint64_t host_bytes = 0;
  double cost = 0;
  const double most_cost = options().part_seconds() * options().Rate(bigint::kPower);
  for (; rows < rest.count && host_bytes < options().part_host_bytes() && cost < most_cost;
       ++rows) {
    std::array<uint64_t, 3> bytes{};
    for (size_t i = 0; i < bytes.size(); ++i) {
      const absl::StatusOr<uint64_t> most = cursors_[i].MostBytes();
      if (!most.ok()) return most.status();
      bytes[i] = *most;
    }
    const bigint::Operation op = OperationAt(*request_, rest.first + rows);
    const uint64_t result = bigint::ResultBytes(op, bytes[0], bytes[1], bytes[2]);
    const uint64_t row_reply = ReplyBytes(result, decimal);
    if (options().streaming && reply_bytes + row_reply > options().reply_bytes()) break;
    reply_bytes += row_reply;
    if (op == bigint::Operation::kModExp) cost += bigint::PowerCost(bytes[0], bytes[1], bytes[2]);

    // A reply is a growing string and then its copy on the wire. Text is held beside its binary.
    host_bytes +=
        bigint::Calculator::kHostBytesPerRow + result + 3 * row_reply + 2 * sizeof(int64_t);
    for (size_t i = 0; i < bytes.size(); ++i) {
      if (cursors_[i].size() > 1) {
        host_bytes += IntegerRun::kHostBytesPerRow + bytes[i] * (cursors_[i].is_text() ? 5 : 1);
      }
      cursors_[i].Advance();
    }
  }
  if (reply_bytes > options().reply_bytes()) return ReplyTooLarge(reply_bytes);
  return std::make_unique<BigintPart>(request_, start, cutter_.Cut(rows), host_bytes,
                                      *options().device);
}

}  // namespace warpcalc::server
