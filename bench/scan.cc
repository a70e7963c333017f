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
  scanner.Begin({.items = bytes, .results = output});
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
    constexpr float kDecay = 0.99F;
    reference::ScanCase test{{.op = op, .type = scan::ItemType::kF32, .row_length = row_length},
                             {input_.begin(), input_.begin() + kChecked}};
    if (op == scan::Operator::kLinear) test.coefficients = {kDecay};
    scan::Scanner scanner(test.settings);
    scanner.Begin({.items = std::as_bytes(std::span(input_)),
                   .coefficients = std::as_bytes(std::span(&kDecay, 1)),
                   .results = std::as_writable_bytes(std::span(output_))});
    return harness_.Measure({&scanner}, [&] {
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
  std::vector<Benchmark> benchmarks = {{"scan_f32_vs_cub", AgainstCub<float>, /*needs_gpu=*/true},
                                       {"scan_i64_vs_cub", AgainstCub<int64_t>, /*needs_gpu=*/true},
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
