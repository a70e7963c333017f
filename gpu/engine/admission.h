#pragma once

#include <cstdint>
#include <memory>
#include <mutex>

#include "absl/status/statusor.h"

namespace warpcalc {

// Bounds the queue: how many requests the server holds, and the host memory they take from
// decoding until their reply has been sent. Thread-safe.
class Admission {
 public:
  struct Release {
    uint64_t bytes = 0;
    void operator()(Admission* admission) const;
  };
  // Holds one place and its bytes until destroyed, which must be before the Admission is.
  using Ticket = std::unique_ptr<Admission, Release>;

  Admission(uint64_t max_requests, uint64_t max_bytes)
      : max_requests_(max_requests), max_bytes_(max_bytes) {}

  // UNAVAILABLE with a retry delay when full; RESOURCE_EXHAUSTED when `bytes` can never fit.
  absl::StatusOr<Ticket> Admit(uint64_t bytes);

  // The same, for more bytes on the same place.
  absl::Status Extend(Ticket& ticket, uint64_t bytes);
  absl::Status CheckFits(uint64_t bytes) const;

  uint64_t max_bytes() const { return max_bytes_; }

 private:
  absl::Status TakeBytes(uint64_t bytes);  // with the mutex held

  const uint64_t max_requests_;
  const uint64_t max_bytes_;

  std::mutex mutex_;  // guards the members below
  uint64_t requests_ = 0;
  uint64_t bytes_ = 0;
};

}  // namespace warpcalc
