#include "gpu/pi/job.h"

#include <algorithm>

#include "gpu/core/bytes.h"
#include "gpu/pi/kernels.h"

namespace warpcalc::pi {

JobShape HitCount::Shape(DeviceKind /*device*/) const {
  const uint64_t most_in_a_chunk = std::min(samples_.last - samples_.first, kChunkSamples - 1) + 1;
  return {.kernel = &kPlain,
          .units = samples_.last / kChunkSamples - samples_.first / kChunkSamples + 1,
          .unit_cost = static_cast<double>(most_in_a_chunk),
          .units_per_multiprocessor = 8,
          .input = {.fixed = sizeof(Samples)},
          .output = {.fixed = sizeof(uint64_t)}};
}

void HitCount::Stage(Range range, std::span<std::byte> input) const {
  Store(input, Samples{.seed = samples_.seed,
                       .first = ChunkOf(samples_, range.first).first,
                       .last = ChunkOf(samples_, range.first + range.count - 1).last});
}

void HitCount::Collect(Range /*range*/, std::span<const std::byte> output) {
  hits_ += Load<uint64_t>(output);
}

}  // namespace warpcalc::pi
