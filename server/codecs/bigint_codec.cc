#include "server/codecs/bigint_codec.h"

#include "server/codecs/bigint_part.h"

namespace warpcalc::server {
namespace {

// A growing string holds its old bytes and their copy at once.
constexpr uint64_t kBytesPerJoinedByte = 2;

void Append(const v1::Integers& more, v1::Integers& column) {
  if (more.has_text()) column.mutable_text()->append(more.text());
  column.mutable_magnitudes()->append(more.magnitudes());
}

}  // namespace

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
  return joined_ != nullptr ? joined_->ticket.get_deleter().bytes : batch_bytes_;
}

absl::Status BigintCodec::CheckEnd() const {
  if (joined_ == nullptr) return absl::OkStatus();
  return InvalidField("more", "true in the last message", "false");
}

absl::Status BigintCodec::Join() {
  v1::BigintRequest& piece = *arrived_->mutable_batch();
  const uint64_t bytes = kBytesPerJoinedByte * piece.SpaceUsedLong();
  if (joined_ == nullptr) {
    WARPCALC_RETURN_IF_ERROR(CheckAnnounced(piece));
    absl::StatusOr<Admission::Ticket> ticket =
        options().admission->Admit(options().client, bytes, parsed_bytes());
    if (!ticket.ok()) return ticket.status();
    joined_ = std::make_shared<Joined>(Joined{*std::move(ticket), std::move(piece)});
  } else {
    WARPCALC_RETURN_IF_ERROR(options().admission->Extend(joined_->ticket, bytes, parsed_bytes()));
    Append(piece.a(), *joined_->request.mutable_a());
    Append(piece.b(), *joined_->request.mutable_b());
    Append(piece.m(), *joined_->request.mutable_m());
  }

  if (std::exchange(arrived_, nullptr)->more()) return absl::OkStatus();
  const std::shared_ptr<Joined> whole = std::exchange(joined_, nullptr);
  batch_bytes_ = whole->ticket.get_deleter().bytes;
  return Take({whole, &whole->request});
}

// Binary values give their sizes first, so a hopeless batch need not be sent whole.
absl::Status BigintCodec::CheckAnnounced(const Request& first) const {
  const uint64_t most_bits = bigint::MaxOperandBits(options().device->kind);
  uint64_t total = 0;
  for (const v1::Integers* column : {&first.a(), &first.b(), &first.m()}) {
    for (const int64_t size : column->sizes()) {
      const uint64_t bits = MultiplySizes(8, BytesOfSize(size));
      if (bits > most_bits) return TooLong("sizes", bits, {"operand_bits", most_bits});
      total += bits / 8;
    }
  }
  return options().admission->CheckFits(kBytesPerJoinedByte * total);
}

}  // namespace warpcalc::server
