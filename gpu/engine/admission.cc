#include "gpu/engine/admission.h"

#include "absl/strings/str_format.h"
#include "gpu/core/error.h"

namespace warpcalc {
namespace {

// Dozens of slices: long enough for the queue to have moved.
constexpr uint64_t kRetryDelayMs = 100;

}  // namespace

absl::StatusOr<Admission::Ticket> Admission::Admit(uint64_t bytes) {
  WARPCALC_RETURN_IF_ERROR(CheckFits(bytes));
  const std::scoped_lock lock(mutex_);
  if (requests_ >= max_requests_) {
    return Busy(absl::StrFormat("the queue is full (%d requests)", max_requests_), kRetryDelayMs);
  }
  WARPCALC_RETURN_IF_ERROR(TakeBytes(bytes));
  ++requests_;
  return Ticket(this, {bytes});
}

absl::Status Admission::Extend(Ticket& ticket, uint64_t bytes) {
  uint64_t& held = ticket.get_deleter().bytes;
  WARPCALC_RETURN_IF_ERROR(CheckFits(held + bytes));
  const std::scoped_lock lock(mutex_);
  WARPCALC_RETURN_IF_ERROR(TakeBytes(bytes));
  held += bytes;
  return absl::OkStatus();
}

absl::Status Admission::CheckFits(uint64_t bytes) const {
  if (bytes <= max_bytes_) return absl::OkStatus();
  return NeverFits("host_memory", bytes, max_bytes_, "bytes",
                   "send smaller messages or raise --host-memory");
}

absl::Status Admission::TakeBytes(uint64_t bytes) {
  if (bytes > max_bytes_ - bytes_)
    return Busy(absl::StrFormat("the queue is full (%d bytes)", max_bytes_), kRetryDelayMs);
  bytes_ += bytes;
  return absl::OkStatus();
}

void Admission::Release::operator()(Admission* admission) const {
  const std::scoped_lock lock(admission->mutex_);
  --admission->requests_;
  admission->bytes_ -= bytes;
}

}  // namespace warpcalc
