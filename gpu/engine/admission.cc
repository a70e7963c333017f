#include "gpu/engine/admission.h"

#include "absl/strings/str_format.h"
#include "gpu/core/error.h"

namespace warpcalc {
namespace {

// Dozens of slices: long enough for the queue to have moved.
constexpr uint64_t kRetryDelayMs = 100;

}  // namespace

absl::StatusOr<Admission::Ticket> Admission::Admit(uint64_t bytes) {
  if (bytes > max_bytes_) {
    return NeverFits("host_memory", bytes, max_bytes_, "bytes",
                     "send smaller messages or raise --host-memory");
  }
  const std::scoped_lock lock(mutex_);
  if (requests_ >= max_requests_) {
    return Busy(absl::StrFormat("the queue is full (%d requests)", max_requests_), kRetryDelayMs);
  }
  if (bytes > max_bytes_ - bytes_) {
    return Busy(absl::StrFormat("the queue is full (%d bytes)", max_bytes_), kRetryDelayMs);
  }
  ++requests_;
  bytes_ += bytes;
  return Ticket(this, {bytes});
}

void Admission::Release::operator()(Admission* admission) const {
  const std::scoped_lock lock(admission->mutex_);
  --admission->requests_;
  admission->bytes_ -= bytes;
}

}  // namespace warpcalc
