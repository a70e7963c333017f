#include "gpu/pi/sobol_job.h"

#include <algorithm>

#include "gpu/core/bytes.h"
#include "gpu/pi/kernels.h"

namespace warpcalc::pi {
namespace {

constexpr uint64_t kSamplesPerChunkOfEach = kReplicates * kSobolChunkPoints;
constexpr uint32_t kTop = 1U << 31;

}  // namespace

Scrambles ScramblesOf(uint64_t seed) {
  Scrambles scrambles{};
  for (uint32_t replicate = 0; replicate < kReplicates; ++replicate) {
    const auto draw = [&](uint32_t index) { return Philox({index, replicate, 1, 0}, seed); };
    // What each digit of a coordinate, from the top one, becomes: itself and random lower ones.
    std::array<Point, 32> images{};
    for (uint32_t digit = 0; digit < images.size(); ++digit) {
      const PhiloxBlock noise = draw(digit);
      images[digit] = {(noise.w0 | kTop) >> digit, (noise.w1 | kTop) >> digit};
    }
    Scramble& scramble = scrambles[replicate];
    scramble.shift = {draw(32).w0, draw(32).w1};
    // Unscrambled, x takes the identity matrix and y Pascal's triangle modulo 2.
    for (uint32_t bit = 0; bit < 64; ++bit) {
      if (bit < images.size()) scramble.directions[bit].x = images[bit].x;
      for (uint32_t digit = 0; digit < images.size(); ++digit) {
        if ((digit & bit) == digit) scramble.directions[bit].y ^= images[digit].y;
      }
    }
  }
  return scrambles;
}

Tally SobolCount::tally(uint32_t replicate) const {
  return {hits_[replicate],
          PointAfter(samples_.last, replicate) - PointFrom(samples_.first, replicate)};
}

JobShape SobolCount::Shape(DeviceKind /*device*/) const {
  const uint64_t chunks =
      samples_.last / kSamplesPerChunkOfEach - samples_.first / kSamplesPerChunkOfEach + 1;
  const uint64_t most_in_a_chunk =
      std::min((samples_.last - samples_.first) / kReplicates + 1, kSobolChunkPoints);
  return {.kernel = &kSobol,
          .units = chunks * kReplicates,
          .unit_cost = static_cast<double>(most_in_a_chunk),
          .units_per_multiprocessor = 8,
          .input = {.fixed = sizeof(SobolInput)},
          .output = {.fixed = kReplicates * sizeof(uint64_t)}};
}

void SobolCount::Stage(Range range, std::span<std::byte> input) const {
  Store(input, samples_);
  Store(input, samples_.first / kSamplesPerChunkOfEach * kReplicates + range.first,
        offsetof(SobolInput, first_unit));
  Store(input, scrambles_, offsetof(SobolInput, scrambles));
}

void SobolCount::Collect(Range /*range*/, std::span<const std::byte> output) {
  for (uint32_t i = 0; i < kReplicates; ++i)
    hits_[i] += Load<uint64_t>(output, i * sizeof(uint64_t));
}

}  // namespace warpcalc::pi
