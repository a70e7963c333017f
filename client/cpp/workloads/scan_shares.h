// Cuts a scan between its segments into shares, each of which goes on a stream of its own.
//
// A float result's bits depend on its segment's items and on their places in the server's tiles
// (docs/scan.md). So a share of floats starts with a lead, the items from the start of its first
// tile, whose results are dropped. The Python client's scan_shares.py has the same rules.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace warpcalc::client {

// These count items in the order of the scan, so in reverse from the end of the array.
struct ScanShare {
  size_t lead = 0;   // the first item that is sent
  size_t first = 0;  // the first whose result is kept
  size_t end = 0;
};

struct ScanLayout {
  size_t items = 0;
  size_t result_bytes = 0;
  bool floats = false;
  bool reverse = false;
  uint64_t row_length = 0;
  std::span<const uint64_t> boundaries;  // rising places in the array
};

// At least one share, and about `ways` unless they would be very short or very long.
std::vector<ScanShare> SharesOf(const ScanLayout& layout, size_t ways);

}  // namespace warpcalc::client
