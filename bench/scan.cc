#include <cmath>
#include <random>

#include "absl/strings/str_format.h"
#include "bench/harness.h"
#include "bench/peers.h"
#include "gpu/core/bytes.h"
#include "gpu/scan/job.h"
#include "tests/reference/scan.h"

namespace warpcalc::bench {
namespace {

constexpr uint64_t kItems = uint64_t{1} << 28;

// The kernel's time is the whole time only if the host had nothing to scan again.
double Measure(Harness& harness, scan::Scanner& scanner, const std::function<void()>& check) {
  const double seconds = harness.Measure({&scanner}, check);
  Require(scanner.tiles_redone() == 0, "the card left tiles to the host");
  return seconds;
}

// Items are whole multiples of this. Floats lie below 1, and doubles use all their bits.
template <class T>
constexpr T kStep = std::is_integral_v<T> ? 1
                    : sizeof(T) == 4      ? 0x1p-24
                                          : 0x1p-53;

// Compares each result with the exact sum, rounded once.
template <class T>
void RequireSums(const std::vector<T>& input, std::span<const std::byte> output, double tolerance) {
  __int128_t steps = 0;
  bool right = true;
  for (uint64_t i = 0; i < input.size(); ++i) {
    steps += static_cast<int64_t>(input[i] / kStep<T>);
    const auto sum = static_cast<double>(static_cast<T>(steps) * kStep<T>);
    right &=
        std::fabs(static_cast<double>(Load<T>(output, i * sizeof(T))) - sum) <= tolerance * sum;
  }
  Require(right, "the running sums");
}

struct Contest {
  scan::ItemType type;
  uint64_t items;
  int bits;  // of each item
  void (*cub)(const Batch&, CudaStreamHandle);
  double cub_tolerance;
};

template <class T>
Result AgainstCub(Harness& harness, const Contest& contest) {
  std::mt19937_64 random(1);
  std::vector<T> input(contest.items);
  for (T& item : input) item = static_cast<T>(random() >> (64 - contest.bits)) * kStep<T>;
  const std::span<const std::byte> bytes = std::as_bytes(std::span(input));

  std::vector<std::byte> output(bytes.size());
  scan::Scanner scanner({.type = contest.type});
  scanner.Begin({.items = bytes, .results = output});
  const double ours = Measure(harness, scanner, [&] { RequireSums(input, output, 0); });

  const double cub =
      harness.MeasurePeer(contest.cub, contest.items, bytes, 2 * bytes.size() + kCubScratchBytes,
                          [&](std::span<const std::byte> memory) {
                            RequireSums(input, memory.subspan(bytes.size()), contest.cub_tolerance);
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

template <class T>
Benchmark VsCub(const char* name, const Contest& contest) {
  return {name, [contest](Harness& harness) { return AgainstCub<T>(harness, contest); },
          /*needs_gpu=*/true};
}

// 2^28 floats near 1, of which the first million are checked.
class FloatScans {
 public:
  explicit FloatScans(Harness& harness) : harness_(harness), input_(kItems), output_(kItems) {
    std::minstd_rand random(1);
    for (float& item : input_)
      item = 1 + static_cast<float>(static_cast<int>(random() % 2001) - 1000) * 0x1p-23F;
  }

  double Seconds(scan::Operator op, uint64_t row_length = 0) {
    constexpr ptrdiff_t kChecked = 1'000'000;
    constexpr double kDecay = 0.99;
    reference::ScanCase test{{.op = op, .type = scan::ItemType::kF32, .row_length = row_length},
                             {input_.begin(), input_.begin() + kChecked}};
    if (op == scan::Operator::kLinear) test.coefficients = {kDecay};
    scan::Scanner scanner(test.settings);
    scanner.Begin({.items = std::as_bytes(std::span(input_)),
                   .coefficients = std::as_bytes(std::span(&kDecay, 1)),
                   .results = std::as_writable_bytes(std::span(output_))});
    return Measure(harness_, scanner, [&] {
      Require(
          std::ranges::equal(reference::PlainScan(test).results, std::span(output_).first(kChecked),
                             [](long double a, float b) { return std::fabs(b / a - 1) < 1e-7; }),
          "the results");
    });
  }

 private:
  Harness& harness_;
  std::vector<float> input_;
  std::vector<float> output_;
};

Result RowsAgainstFlat(Harness& harness) {
  FloatScans scans(harness);
  const double flat = scans.Seconds(scan::Operator::kSum);
  Result result{1e9, "ratio", "ms by row length:"};
  for (const uint64_t length :
       {kItems / 2, uint64_t{100'003}, uint64_t{1000}, uint64_t{33}, uint64_t{2}}) {
    const double seconds = scans.Seconds(scan::Operator::kSum, length);
    result.value = std::min(result.value, flat / seconds);
    absl::StrAppendFormat(&result.note, " %d %.3f,", length, 1e3 * seconds);
  }
  absl::StrAppendFormat(&result.note, " flat %.3f", 1e3 * flat);
  return result;
}

}  // namespace

std::vector<Benchmark> ScanBenchmarks() {
  using enum scan::ItemType;
  std::vector<Benchmark> benchmarks = {
      VsCub<float>("scan_f32_vs_cub", {kF32, kItems, 24, CubSumOfFloats, 1e-4}),
      // The most that the server scans in one launch.
      VsCub<float>("scan_f32_4MiB_vs_cub", {kF32, kMiB, 24, CubSumOfFloats, 1e-4}),
      VsCub<double>("scan_f64_vs_cub", {kF64, kItems / 2, 53, CubSumOfDoubles, 1e-12}),
      VsCub<int64_t>("scan_i64_vs_cub", {kI64, kItems, 24, CubSumOfLongs, 0}),
      {"scan_rows_vs_flat", RowsAgainstFlat, /*needs_gpu=*/true}};
  using enum scan::Operator;
  for (const auto& [name, op] : {std::pair("max", kMax),
                                 {"product", kProduct},
                                 {"logsumexp", kLogSumExp},
                                 {"linear", kLinear}}) {
    benchmarks.push_back(
        {std::string("scan_f32_") + name,
         [op](Harness& harness) { return Result{FloatScans(harness).Seconds(op), "s"}; },
         /*needs_gpu=*/true});
  }
  return benchmarks;
}

}  // namespace warpcalc::bench
