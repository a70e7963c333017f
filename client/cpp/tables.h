// Packs dividend schedules and curves, for the library and the command line. A request has each
// such table once, and a column with each row's place among the tables, counted from 1.
#pragma once

#include <cstdint>

#include "warpcalc/v1/pricing.pb.h"

namespace warpcalc::client {

inline auto& ValuesOf(v1::Dividends& tables) { return *tables.mutable_amount(); }
inline auto& ValuesOf(v1::Curves& tables) { return *tables.mutable_rate(); }
inline auto& PlacesOf(v1::Dividends& tables) { return *tables.mutable_schedule(); }
inline auto& PlacesOf(v1::Curves& tables) { return *tables.mutable_curve(); }

// Adds a table of years and values, and returns its place.
template <class Points, class Tables>
uint32_t AddTable(const Points& points, Tables& tables) {
  for (const auto& [years, value] : points) {
    tables.add_years(years);
    ValuesOf(tables).Add(value);
  }
  tables.add_sizes(points.size());
  return tables.sizes_size();
}

}  // namespace warpcalc::client
