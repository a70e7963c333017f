// How far a scan has come: all that another scanner needs to go on with the same bits.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "gpu/scan/kernels.h"
#include "gpu/scan/settings.h"

namespace warpcalc::scan {

// The bytes of one of the kernel's items.
inline uint64_t KernelItemBytes(const Settings& settings) {
  return settings.op == Operator::kLinear ? 2 * sizeof(double) : BytesOf(settings.result_type());
}

// The total before a segment's first item.
AnyTotal StartOf(const Settings& settings);

struct Progress {
  uint64_t position = 0;  // items so far
  AnyTotal carry{};       // the total of their whole tiles
  // An exclusive scan is the inclusive one of the items moved a place on. This is the next.
  std::array<std::byte, 16> delayed{};
  bool at_head = false;              // the next item starts a segment
  std::vector<std::byte> open_tile;  // the kernel's items after the whole tiles
  std::vector<uint64_t> heads;       // a word for each of their runs, or none
};

// Version 2 of a token, little-endian and unpadded, in this order:
// - 1 byte each: the version, op, type, exclusive, reverse, wrap, widen, and whether there is an
//   initial value.
// - 8 bytes each: row_length and the initial value.
// - 8, 32, 16 and 1 bytes: position, carry, delayed and at_head.
// - The open tile, its heads, and the 64-bit FNV-1a hash of all before.
//
// Version 1 is still read. Its carry is the first 24 of those bytes: a plain sum is a compensated
// one with no excess, and linear's offset has the same place. For linear with f32 results, its
// items are pairs of floats, so its runs and tiles hold twice as many.
std::string ToToken(const Settings& settings, const Progress& progress);
absl::StatusOr<Progress> FromToken(const Settings& settings, std::span<const std::byte> token);

}  // namespace warpcalc::scan
