// The lists that the rows of a pricing request share: dividend schedules, curves, dates and
// baskets.
#pragma once

#include <string_view>

#include "absl/status/statusor.h"
#include "gpu/pricing/model/owned_book.h"
#include "gpu/pricing/paths/contract.h"
#include "warpcalc/v1/simulation.pb.h"

namespace warpcalc::server {

// A basket's two lists have the same number.
struct OwnedBaskets {
  pricing::OwnedTable<pricing::paths::Asset> assets;
  pricing::OwnedTable<double> correlations;
};

// These also check each row's choice of list. An error names the field, and the place in it.
absl::StatusOr<pricing::OwnedTable<pricing::Dividend>> ReadSchedules(const v1::Dividends& given);
absl::StatusOr<pricing::OwnedTable<pricing::CurvePoint>> ReadCurves(std::string_view field,
                                                                    const v1::Curves& given);
absl::StatusOr<pricing::OwnedTable<double>> ReadDateLists(const v1::DateLists& given);
absl::StatusOr<OwnedBaskets> ReadBaskets(const v1::Baskets& given);

}  // namespace warpcalc::server
