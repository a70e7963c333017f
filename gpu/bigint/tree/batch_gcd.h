#pragma once

#include <algorithm>
#include <memory>
#include <optional>

#include "gpu/bigint/calculator.h"
#include "gpu/bigint/huge/plan_job.h"

namespace warpcalc::bigint {

// For each value, its greatest common divisor with the product of all the others. So a value that
// occurs twice gets itself, and 1 gets 1. One that is not positive fails alone, and takes no part.
class BatchGcd final : public Computation {
 public:
  // Every value is padded to the longest, and a zero takes the room of a 1.
  static constexpr uint64_t PaddedBits(uint64_t count, uint64_t longest_bits) {
    return MultiplySizes(count, RoundUp(std::max<uint64_t>(longest_bits, 1), 32));
  }
  static constexpr uint64_t HostBytes(uint64_t count, uint64_t longest_bits) {
    return 3 * PaddedBits(count, longest_bits) / 8 + count * (Calculator::kHostBytesPerRow + 1);
  }

  // Each value has at most kMaxModularBits, and their PaddedBits are at most MaxOperandBits.
  BatchGcd(Values values, const PlanOptions& options);

  Jobs NextJobs() override;
  Answer answer(uint32_t row) const override;

 private:
  bool TakesPart(uint32_t row) const;

  Values values_;
  uint64_t width_ = 0;                  // of each value, in bytes
  std::unique_ptr<PlanJob> cofactors_;  // the product of the others, modulo each value
  bool started_ = false;
  std::optional<Calculator> divisors_;
};

}  // namespace warpcalc::bigint
