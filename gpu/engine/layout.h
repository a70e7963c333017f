#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "gpu/core/batch.h"
#include "gpu/engine/job.h"

namespace warpcalc {

// Places pieces of jobs in one allocation, in the arrangement that core/batch.h describes.
class Layout {
 public:
  // The most units of `shape` that can be added within both limits; possibly none.
  uint64_t UnitsThatFit(const JobShape& shape, uint64_t device_limit,
                        uint64_t transfer_limit) const;
  void Add(const JobShape& shape, uint64_t units);

  // The table to put at the start of the memory, in the order of the calls to Add.
  std::vector<Piece> Pieces() const;
  uint64_t units() const { return units_; }

  uint64_t output_offset() const { return TableBytes(pieces_.size()) + input_bytes_; }
  uint64_t output_bytes() const { return output_bytes_; }
  uint64_t scratch_offset() const { return output_offset() + output_bytes_; }
  uint64_t scratch_bytes() const { return scratch_bytes_; }
  uint64_t device_bytes() const { return scratch_offset() + scratch_bytes_; }
  // The upload is over before the download starts, so they share one staging block.
  uint64_t staging_bytes() const { return std::max(output_offset(), output_bytes_); }

 private:
  static uint64_t TableBytes(uint64_t pieces) {
    return RoundUp(pieces * sizeof(Piece), kAlignment);
  }

  std::vector<Piece> pieces_;  // offsets count from the start of their own region
  uint64_t units_ = 0;
  uint64_t input_bytes_ = 0;
  uint64_t output_bytes_ = 0;
  uint64_t scratch_bytes_ = 0;
};

// The device memory that `units` of a job take when alone in a slice. Sharing a slice takes no
// more.
uint64_t DeviceBytes(const JobShape& shape, uint64_t units);

}  // namespace warpcalc
