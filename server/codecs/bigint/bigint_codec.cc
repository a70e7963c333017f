#include "gpu/bigint/calculator.h"
#include "gpu/bigint/kernels.h"
#include "gpu/bigint/text.h"
#include "server/codecs/bigint/bigint_batch.h"
#include "server/codecs/bigint/bigint_part.h"
#include "server/codecs/workloads.h"

namespace warpcalc::server {
namespace {

// Joins the messages of a batch, and cuts the batch into parts.
class BigintCodec final : public TypedCodec<v1::BigintStreamRequest> {
 public:
  using TypedCodec::TypedCodec;

  absl::StatusOr<std::unique_ptr<Part>> Next() override;
  uint64_t held_bytes() const override;
  absl::Status CheckEnd() const override;
  bool is_ordered() const override { return batch_ != nullptr && batch_->AwaitsSharedDecimal(); }

 private:
  // A batch of several messages holds its memory from the first of them.
  struct Joined {
    Admission::Ticket ticket;
    v1::BigintRequest request;
  };

  absl::Status TakeWhole(std::shared_ptr<v1::BigintStreamRequest> message) override;
  absl::Status Take(std::shared_ptr<const Request> request) override;
  absl::Status Join();
  absl::Status CheckAnnounced(const Request& first) const;

  std::shared_ptr<v1::BigintStreamRequest> arrived_;  // and not yet joined
  std::shared_ptr<Joined> joined_;
  std::shared_ptr<BigintBatch> batch_;
  uint64_t batch_bytes_ = 0;  // held by its ticket
  RowCutter cutter_;
};

// A growing string holds its old bytes and their copy at once.
constexpr uint64_t kBytesPerJoinedByte = 2;

void Append(const v1::Integers& more, v1::Integers& column) {
  if (more.has_text()) column.mutable_text()->append(more.text());
  column.mutable_magnitudes()->append(more.magnitudes());
}

absl::Status BigintCodec::TakeWhole(std::shared_ptr<v1::BigintStreamRequest> message) {
  if (!message->more() && joined_ == nullptr) return TypedCodec::TakeWhole(std::move(message));
  arrived_ = std::move(message);
  return absl::OkStatus();
}

absl::Status BigintCodec::Take(std::shared_ptr<const Request> request) {
  auto batch = BigintBatch::Read(std::move(request), cutter_.rows_cut(), options().device->kind);
  if (!batch.ok()) return batch.status();
  batch_ = *std::move(batch);
  cutter_.BeginMessage(batch_->rows());
  return absl::OkStatus();
}

absl::StatusOr<std::unique_ptr<Part>> BigintCodec::Next() {
  if (arrived_ != nullptr) WARPCALC_RETURN_IF_ERROR(Join());
  if (!cutter_.has_more()) {
    batch_.reset();
    batch_bytes_ = 0;
    return nullptr;
  }
  const absl::StatusOr<BigintBatch::Run> run = batch_->NextRun(cutter_.rest(), options());
  if (!run.ok()) return run.status();
  return std::make_unique<BigintPart>(batch_, *run, cutter_.Cut(run->rows), options());
}

uint64_t BigintCodec::held_bytes() const {
  return joined_ != nullptr ? joined_->ticket.bytes() : batch_bytes_;
}

absl::Status BigintCodec::CheckEnd() const {
  if (joined_ == nullptr) return absl::OkStatus();
  return InvalidField("more", "true in the last message", "false");
}

absl::Status BigintCodec::Join() {
  v1::BigintRequest& fragment = *arrived_->mutable_batch();
  const uint64_t bytes = kBytesPerJoinedByte * fragment.SpaceUsedLong();
  if (joined_ == nullptr) {
    WARPCALC_RETURN_IF_ERROR(CheckAnnounced(fragment));
    absl::StatusOr<Admission::Ticket> ticket =
        options().admission->Admit(options().client, bytes, parsed_bytes());
    if (!ticket.ok()) return ticket.status();
    joined_ = std::make_shared<Joined>(Joined{*std::move(ticket), std::move(fragment)});
  } else {
    WARPCALC_RETURN_IF_ERROR(options().admission->Extend(joined_->ticket, bytes, parsed_bytes()));
    Append(fragment.a(), *joined_->request.mutable_a());
    Append(fragment.b(), *joined_->request.mutable_b());
    Append(fragment.m(), *joined_->request.mutable_m());
  }

  if (std::exchange(arrived_, nullptr)->more()) return absl::OkStatus();
  const std::shared_ptr<Joined> whole = std::exchange(joined_, nullptr);
  batch_bytes_ = whole->ticket.bytes();
  return Take({whole, &whole->request});
}

// Binary values give their sizes first, so a hopeless batch need not be sent whole.
absl::Status BigintCodec::CheckAnnounced(const Request& first) const {
  const uint64_t most_bits = bigint::MaxOperandBits(options().device->kind);
  uint64_t total = 0;
  for (const auto& [field, column] :
       {std::pair{"a.sizes", &first.a()}, {"b.sizes", &first.b()}, {"m.sizes", &first.m()}}) {
    for (const int64_t size : column->sizes()) {
      const uint64_t bits = MultiplySizes(8, BytesOfSize(size));
      if (bits > most_bits) return TooLong(field, bits, {"operand_bits", most_bits});
      total += bits / 8;
    }
  }
  return options().admission->CheckFits(kBytesPerJoinedByte * total);
}

// 2^127 - 1 is prime, so by Fermat every number is its own power.
absl::Status TestBigint(SelfTest& test) {
  using bigint::Operation;
  const std::array<__uint128_t, 2> values = {~__uint128_t{0} / 2, ~__uint128_t{0} / 7};
  const bigint::Integer prime(false, std::as_bytes(std::span(values).first(1)));
  const bigint::Integer x(false, std::as_bytes(std::span(values).last(1)));
  const bigint::Integer one = bigint::Integer::One();
  const std::vector<std::pair<bigint::Row, bigint::Integer>> cases = {
      {{Operation::kModExp, x, prime, prime}, x},
      {{Operation::kIsPrime, prime}, one},
      {{Operation::kGcd, x, prime}, one},
      {{Operation::kDivMod, prime, prime}, one},
      {{Operation::kMultiply, one, x}, x}};
  bigint::Calculator calculator(
      {static_cast<uint32_t>(cases.size()), [&](uint32_t row) { return cases[row].first; }},
      test.device().fast_fp64);
  WARPCALC_RETURN_IF_ERROR(test.Finish(calculator));
  for (uint32_t row = 0; row < cases.size(); ++row) {
    WARPCALC_RETURN_IF_ERROR(
        SelfTest::Expect(std::ranges::equal(calculator.answer(row).result.magnitude(),
                                            cases[row].second.magnitude()),
                         "big integer"));
  }
  return absl::OkStatus();
}

void SetLimits(const DeviceInfo& device, v1::Limits& limits) {
  limits.set_operand_bits(bigint::MaxOperandBits(device.kind));
  limits.set_modular_bits(bigint::kMaxModularBits);
  limits.set_decimal_digits(bigint::MaxDecimalDigits(device.kind));
  limits.set_power_bits(bigint::MaxPowerBits(device.kind));
}

}  // namespace

Workload BigintWorkload() {
  return {.name = "bigint",
          .method = "Bigint",
          .stream = Messages::kManyEachWay,
          .kernels = {&bigint::kAdd, &bigint::kMultiply, &bigint::kDivide, &bigint::kModMultiply,
                      &bigint::kPower, &bigint::kSquares, &bigint::kTableProducts, &bigint::kGcd,
                      &bigint::kPrimality, &bigint::kHuge, &bigint::kGather, &bigint::kPlanned},
          .new_codec = NewCodec<BigintCodec>,
          .self_test = TestBigint,
          .set_limits = SetLimits};
}

}  // namespace warpcalc::server
