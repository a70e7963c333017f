// What the tests of scans share.
#pragma once

#include <string>

#include "gpu/device/cpu_device.h"
#include "tests/reference/scan.h"
#include "tests/support/rig.h"

namespace warpcalc::testing {

using reference::Numbers;
using reference::ScanCase;
using reference::Scanned;
using scan::ItemType;
using scan::Operator;
using scan::Settings;
using enum ItemType;

template <class T>
std::array<std::byte, 8> Initial(T value) {
  std::array<std::byte, 8> bytes{};
  std::memcpy(bytes.data(), &value, sizeof value);
  return bytes;
}

inline std::span<const std::byte> AsBytes(const std::string& text) {
  return std::as_bytes(std::span(text));
}

std::string Describe(const ScanCase& test);

// Whether they have the same bits, but for NaN's.
bool AreSame(const Numbers& a, const Numbers& b);

// Floats may differ by a rounding of the result and by fp64's error on the way.
void ExpectNear(const ScanCase& test, const Scanned& got, const Scanned& expected,
                long double tolerance = 1e-13);

class ScanTest : public DeviceTest {
 protected:
  static constexpr size_t kWhole = size_t{1} << 40;

  // Feeds the items in stretches, from an odd address, each to a new scanner with the last one's
  // token. The first takes `token`, if there is one.
  Scanned Scan(const ScanCase& test, size_t stretch = kWhole, std::string token = "");
  Scanned ScanOnCpu(const ScanCase& test);

  void ExpectPlainLoop(const ScanCase& test, size_t stretch = kWhole) {
    ExpectNear(test, Scan(test, stretch), reference::PlainScan(test));
  }

  // Over all of this test's scans.
  uint64_t tiles_redone() const { return tiles_redone_; }

 private:
  Scanned ScanWith(const std::function<void(const Jobs&)>& run, const ScanCase& test,
                   size_t stretch, std::string token);

  Rig cpu_{std::make_unique<CpuDevice>()};
  uint64_t tiles_redone_ = 0;
};

}  // namespace warpcalc::testing
