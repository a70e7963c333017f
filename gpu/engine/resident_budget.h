// Counts the device memory of resident slices and of chains' buffers. One of them may take the
// whole resident share, so small ones also have a reserve beside it that large ones never touch.
#pragma once

#include <algorithm>

#include "gpu/engine/job.h"

namespace warpcalc {

class ResidentBudget {
 public:
  explicit ResidentBudget(uint64_t pool_bytes)
      : share_(ResidentShare(pool_bytes)), reserve_(share_ / 64) {}

  uint64_t share() const { return share_; }
  uint64_t total() const { return share_ + reserve_; }

  // The most that can be taken from the share now. Small ones overflow into it.
  uint64_t LeftInShare() const { return share_ - large_ - (small_ - std::min(small_, reserve_)); }
  // The most that can be taken now, ahead of a job that waits for `awaited` bytes if that is not 0.
  // Only a little of the share may go ahead, or that job could wait for ever.
  uint64_t Allowed(uint64_t awaited) const {
    const uint64_t of_share =
        std::min(LeftInShare(), awaited == 0 ? share_ : (share_ - awaited) / 64);
    const uint64_t of_reserve = std::min(most_small(), reserve_ - std::min(small_, reserve_));
    return std::max(of_share, of_reserve);
  }

  void Take(uint64_t bytes) { CountOf(bytes) += bytes; }
  void GiveBack(uint64_t bytes) { CountOf(bytes) -= bytes; }

 private:
  uint64_t most_small() const { return reserve_ / 4; }
  uint64_t& CountOf(uint64_t bytes) { return bytes <= most_small() ? small_ : large_; }

  uint64_t share_;
  uint64_t reserve_;
  uint64_t small_ = 0;
  uint64_t large_ = 0;
};

}  // namespace warpcalc
