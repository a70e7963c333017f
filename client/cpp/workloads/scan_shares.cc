#include "client/cpp/workloads/scan_shares.h"

#include <algorithm>
#include <numeric>

namespace warpcalc::client {
namespace {

constexpr size_t kTileItems = 8192;  // a whole number of tiles, for every type and operator
constexpr size_t kFewestBytes = size_t{2} << 20;
constexpr size_t kMostBytes = size_t{32} << 20;  // so that a slow server is given fewer shares

// The first place from `wanted` on at which a share may start, or else the end of the scan.
size_t CutFrom(const ScanLayout& layout, size_t wanted, size_t share_items) {
  const std::span<const uint64_t> places = layout.boundaries;
  if (wanted >= layout.items || layout.row_length >= layout.items) return layout.items;
  if (size_t step = layout.row_length; step > 0) {
    if (!places.empty()) return layout.items;  // for the server to refuse
    // Short rows are cut where they meet a tile's edge, which needs no lead.
    if (layout.floats && std::lcm(step, kTileItems) <= share_items)
      step = std::lcm(step, kTileItems);
    return std::min((wanted + step - 1) / step * step, layout.items);
  }
  if (layout.reverse) {
    const auto after = std::ranges::upper_bound(places, layout.items - wanted);
    return layout.items - (after == places.begin() ? 0 : after[-1]);
  }
  const auto found = std::ranges::lower_bound(places, wanted);
  return found == places.end() ? layout.items : *found;
}

}  // namespace

std::vector<ScanShare> SharesOf(const ScanLayout& layout, size_t ways) {
  const size_t size =
      std::clamp(layout.items / std::max<size_t>(ways, 1) + 1, kFewestBytes / layout.result_bytes,
                 kMostBytes / layout.result_bytes);
  std::vector<ScanShare> shares;
  for (size_t first = 0; shares.empty() || first < layout.items; first = shares.back().end) {
    shares.push_back({.lead = layout.floats ? first - first % kTileItems : first,
                      .first = first,
                      .end = CutFrom(layout, first + size, size)});
  }
  return shares;
}

}  // namespace warpcalc::client
