#include "gpu/pi_digits/bellard_job.h"

#include <algorithm>

#include "gpu/core/bytes.h"
#include "gpu/pi_digits/bellard.h"
#include "gpu/pi_digits/kernels.h"

namespace warpcalc::pi_digits {

bool BellardJob::Confirms(uint64_t bits) const {
  return std::min(bits - sum_, sum_ - bits) <= 5 * (uint64_t{TermsUpTo(place_)} + 1);
}

JobShape BellardJob::Shape(DeviceKind /*device*/) const {
  return {.kernel = &kBellard,
          .units = DivideRoundingUp(TermsUpTo(place_), kTermsPerUnit),
          .unit_cost = kTermsPerUnit,
          .units_per_multiprocessor = 8,
          .input = {sizeof(BellardTerms), 0},
          .output = {0, sizeof(uint64_t)}};
}

void BellardJob::Stage(Range range, std::span<std::byte> input) const {
  Store(input, BellardTerms{place_, static_cast<uint32_t>(range.first * kTermsPerUnit)});
}

void BellardJob::Collect(Range range, std::span<const std::byte> output) {
  uint64_t sum = 0;
  for (uint64_t i = 0; i < range.count; ++i) sum += Load<uint64_t>(output, i * sizeof sum);
  sum_ += sum;
}

}  // namespace warpcalc::pi_digits
