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
  // The most that can be taken from the reserve now.
  uint64_t LeftInReserve() const {
    return std::min(most_small(), reserve_ - std::min(small_, reserve_));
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
