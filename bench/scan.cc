#include <cmath>
#include <random>

#include "absl/strings/str_format.h"
#include "bench/harness.h"
#include "bench/peers.h"
#include "gpu/core/bytes.h"
#include "gpu/scan/job.h"

namespace warpcalc::bench {
namespace {

constexpr uint64_t kItems = uint64_t{1} << 28;

template <class T>
void RequireSums(const std::vector<T>& input, std::span<const std::byte> output, double tolerance) {
  double sum = 0;  // exact: the items are whole multiples of 2^-24, and few enough
  bool right = true;
  for (uint64_t i = 0; i < input.size(); ++i) {
    sum += static_cast<double>(input[i]);
    right &=
        std::fabs(static_cast<double>(Load<T>(output, i * sizeof(T))) - sum) <= tolerance * sum;
  }
  Require(right, "the running sums");
}

template <class T>
Result AgainstCub(Harness& harness) {
  constexpr bool kIsFloat = std::is_floating_point_v<T>;
  std::minstd_rand random(1);
  std::vector<T> input(kItems);
  for (T& item : input)
    item = static_cast<T>(random() % (1 << 24)) * static_cast<T>(kIsFloat ? 0x1p-24 : 1);
  const std::span<const std::byte> bytes = std::as_bytes(std::span(input));

  std::vector<std::byte> output(bytes.size());
  scan::Scanner scanner({.type = kIsFloat ? scan::ItemType::kF32 : scan::ItemType::kI64});
  scanner.Begin(bytes, output);
  const double ours =
      harness.Measure({&scanner}, [&] { RequireSums(input, output, kIsFloat ? 0x1p-24 : 0); });

  const double cub = harness.MeasurePeer(
      kIsFloat ? CubSumOfFloats : CubSumOfLongs, kItems, bytes, 2 * bytes.size() + kCubScratchBytes,
      [&](std::span<const std::byte> memory) {
        RequireSums(input, memory.subspan(bytes.size()), kIsFloat ? 1e-4 : 0);
      });
  const double copy = harness.MeasurePeer(
      CopyOnDevice, bytes.size(), bytes, 2 * bytes.size(), [&](std::span<const std::byte> memory) {
        Require(std::memcmp(memory.last(bytes.size()).data(), bytes.data(), bytes.size()) == 0,
                "the copy");
      });
  return {cub / ours, "ratio",
          absl::StrFormat("%.3f ms, %.0f%% of a copy's speed; CUB %.3f ms", 1e3 * ours,
                          100 * copy / ours, 1e3 * cub)};
}

}  // namespace

std::vector<Benchmark> ScanBenchmarks() {
  return {{"scan_f32_vs_cub", AgainstCub<float>, /*needs_gpu=*/true},
          {"scan_i64_vs_cub", AgainstCub<int64_t>, /*needs_gpu=*/true}};
}

}  // namespace warpcalc::bench
