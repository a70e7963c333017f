// Scans by a plain loop. Every item of every type is exact as a long double.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "gpu/scan/settings.h"

namespace warpcalc::reference {

using Numbers = std::vector<long double>;

struct ScanCase {
  scan::Settings settings;
  Numbers items;
  Numbers coefficients;  // one, or one for each item
  std::vector<uint64_t> boundaries;
};

struct Scanned {
  Numbers results;
  std::optional<uint64_t> overflow;  // items passed before it
};

// Floats are not rounded to their type.
Scanned PlainScan(const ScanCase& test);

std::vector<std::byte> Pack(const Numbers& numbers, scan::ItemType type);
Numbers Unpack(std::span<const std::byte> bytes, scan::ItemType type);

}  // namespace warpcalc::reference
