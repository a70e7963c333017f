#include "tests/reference/pi.h"

#include <cmath>
#include <numbers>

#include "absl/strings/str_format.h"
#include "bench/harness.h"
#include "bench/peers.h"
#include "gpu/core/bytes.h"
#include "gpu/pi/job.h"

namespace warpcalc::bench {
namespace {

constexpr uint64_t kSeed = 0x0123456789ABCDEF;

void RequireNearPi(uint64_t hits, uint64_t samples) {
  const auto n = static_cast<double>(samples);
  const double five_deviations = 5 * 1.643 / std::sqrt(n);
  Require(std::fabs(4 * static_cast<double>(hits) / n - std::numbers::pi) < five_deviations,
          "the estimate");
}

double PointsPerSecond(Harness& harness, uint64_t samples) {
  constexpr uint64_t kExactSamples = 20'000'003;
  pi::HitCount exact({kSeed, 7, 7 + kExactSamples - 1});
  harness.Measure({&exact}, [&] {
    Require(exact.hits() == reference::CountHits(kSeed, 7, kExactSamples), "the hits");
  });

  pi::HitCount count({kSeed, 0, samples - 1});
  return static_cast<double>(samples) /
         harness.Measure({&count}, [&] { RequireNearPi(count.hits(), samples); });
}

Result Plain(Harness& harness) {
  return {PointsPerSecond(harness, harness.on_gpu() ? 30'000'000'001 : 100'000'001), "points/s"};
}

Result AgainstCurand(Harness& harness) {
  const uint64_t units = uint64_t{harness.device().processors} * 64;
  const uint64_t samples = units * kCurandPointsPerUnit;
  const double ours = PointsPerSecond(harness, samples);
  const uint64_t zero = 0;
  const double theirs = static_cast<double>(samples) /
                        harness.MeasurePeer(CurandPi, units, std::as_bytes(std::span(&zero, 1)),
                                            sizeof zero, [&](std::span<const std::byte> memory) {
                                              RequireNearPi(Load<uint64_t>(memory), samples);
                                            });
  return {ours / theirs, "ratio",
          absl::StrFormat("%.0f G points/s; cuRAND %.0f", ours / 1e9, theirs / 1e9)};
}

}  // namespace

std::vector<Benchmark> PiBenchmarks() {
  return {{"pi_plain", Plain}, {"pi_plain_vs_curand", AgainstCurand, /*needs_gpu=*/true}};
}

}  // namespace warpcalc::bench
