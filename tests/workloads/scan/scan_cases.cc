#include "tests/workloads/scan/scan_cases.h"

#include <cmath>

#include "absl/strings/str_format.h"
#include "gpu/scan/job.h"

namespace warpcalc::testing {

std::string Describe(const ScanCase& test) {
  const Settings& s = test.settings;
  return absl::StrFormat(
      "op %d, type %d, exclusive %d, reverse %d, widen %d, rows of %d, %d boundaries, %d items",
      int(s.op), int(s.type), s.exclusive, s.reverse, s.widen, s.row_length, test.boundaries.size(),
      test.items.size());
}

bool AreSame(const Numbers& a, const Numbers& b) {
  return std::ranges::equal(a, b, [](long double x, long double y) {
    return std::isnan(x) ? std::isnan(y) : x == y && std::signbit(x) == std::signbit(y);
  });
}

void ExpectNear(const ScanCase& test, const Scanned& got, const Scanned& expected,
                long double tolerance) {
  ASSERT_EQ(got.overflow, expected.overflow) << Describe(test);
  const ItemType type = test.settings.result_type();
  tolerance = type == kF32 ? 1.2e-7 : type == kF64 ? tolerance : 0;
  for (size_t i = 0; i < test.items.size() && !got.overflow; ++i) {
    const long double x = got.results[i];
    const long double y = expected.results[i];
    if (x == y || (std::isnan(x) && std::isnan(y))) continue;
    ASSERT_LE(std::fabs((x - y) / y), tolerance) << x << " at " << i << " of " << Describe(test);
  }
}

Scanned ScanTest::ScanWith(const std::function<void(const Jobs&)>& run, const ScanCase& test,
                           size_t stretch, std::string token) {
  const Settings& s = test.settings;
  const uint64_t in = BytesOf(s.type);
  const uint64_t out = BytesOf(s.result_type());
  std::vector<std::byte> items = reference::Pack(test.items, s.type);
  items.insert(items.begin(), std::byte{0});
  const std::vector<std::byte> coefficients = reference::Pack(test.coefficients, kF64);
  std::vector<std::byte> results(test.items.size() * out);
  std::optional<uint64_t> overflow;
  for (size_t done = 0; done <= test.items.size() && !overflow; done += stretch) {
    const size_t count = std::min(stretch, test.items.size() - done);
    const size_t first = s.reverse ? test.items.size() - done - count : done;
    scan::Scanner scanner(s);
    if (!token.empty()) scanner.Resume(FromToken(s, AsBytes(token)).value());
    scanner.Begin({.items = std::span(items).subspan(1 + first * in, count * in),
                   .coefficients = test.coefficients.size() > 1
                                       ? std::span(coefficients).subspan(first * 8, count * 8)
                                       : std::span(coefficients),
                   .boundaries = {std::ranges::lower_bound(test.boundaries, first),
                                  std::ranges::lower_bound(test.boundaries, first + count)},
                   .first = first,
                   .results = std::span(results).subspan(first * out, count * out)});
    run(Jobs{&scanner});
    overflow = scanner.End();
    tiles_redone_ += scanner.tiles_redone();
    token = ToToken(s, scanner.progress());
  }
  return {reference::Unpack(results, s.result_type()), overflow};
}

Scanned ScanTest::Scan(const ScanCase& test, size_t stretch, std::string token) {
  return ScanWith([&](const Jobs& jobs) { Run(jobs); }, test, stretch, std::move(token));
}

Scanned ScanTest::ScanOnCpu(const ScanCase& test) {
  return ScanWith([&](const Jobs& jobs) { cpu_.Run(jobs); }, test, kWhole, "");
}

}  // namespace warpcalc::testing
