#pragma once

#include <string_view>

#include "absl/status/statusor.h"
#include "gpu/bigint/huge/plan_job.h"
#include "gpu/pi_digits/bellard_job.h"

namespace warpcalc::pi_digits {

// On the CPU device the longest call to GMP, which cannot be interrupted, sets the limit.
constexpr uint64_t MaxDigits(DeviceKind device) {
  return device == DeviceKind::kCuda ? 1'000'000'000 : 10'000'000;
}

// The first decimals of pi, as one task. They are cut, never rounded.
class Expansion {
 public:
  // With the plan.
  static constexpr uint64_t HostBytes(uint64_t digits) { return digits + digits / 8 + 4 * kMiB; }

  // From 1 to MaxDigits.
  Expansion(uint32_t digits, const bigint::PlanOptions& options);

  Jobs jobs() { return {&plan_, &bellard_}; }

  // Once the jobs have run: the digits after the point, or INTERNAL if a check fails.
  absl::StatusOr<std::string_view> Decimals() const;

 private:
  uint32_t digits_;
  bigint::PlanJob plan_;
  BellardJob bellard_;
};

}  // namespace warpcalc::pi_digits
