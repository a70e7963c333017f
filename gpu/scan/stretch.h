// From a stretch of a user's array to the kernel's items, and back from its results.
#pragma once

#include "gpu/scan/progress.h"

namespace warpcalc::scan {

// All in the array's own order, at any address.
struct Stretch {
  std::span<const std::byte> items;
  std::span<const std::byte> coefficients;     // for kLinear: one for each item, or one for all
  ItemType coefficient_type = ItemType::kF64;  // or kF32, whatever the items' type
  // Rising places between items where a segment ends, from `first` to `first` plus the items.
  std::span<const uint64_t> boundaries;
  uint64_t first = 0;
  std::span<std::byte> results;
};

inline uint64_t CountOf(const Settings& settings, const Stretch& stretch) {
  return stretch.items.size() / BytesOf(settings.type);
}

// Adds the stretch's heads to those of the open tile, and notes one at its very end.
void MarkHeads(const Settings& settings, const Stretch& stretch, Progress& progress);

// Whether the kernel takes the items as they are.
bool IsPlain(const Settings& settings);

// Otherwise: reverses, widens, pairs and delays them. `neutral` goes in at an exclusive scan's
// heads, which have been marked.
void Arrange(const Settings& settings, const Stretch& stretch, std::span<const std::byte> neutral,
             Progress& progress, std::vector<std::byte>& items);

// Takes the kernel's results from the `first`-th of the stretch's on.
void Deliver(const Settings& settings, const Stretch& stretch, uint64_t first,
             std::span<const std::byte> results);

}  // namespace warpcalc::scan
