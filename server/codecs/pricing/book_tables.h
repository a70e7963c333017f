// The lists that the rows of a pricing request share: dividend schedules and curves.
#pragma once

#include <string_view>

#include "absl/status/statusor.h"
#include "gpu/pricing/model/owned_book.h"
#include "warpcalc/v1/pricing.pb.h"

namespace warpcalc::server {

// Both also check each row's choice of list. An error names the field, and the place in it.
absl::StatusOr<pricing::OwnedTable<pricing::Dividend>> ReadSchedules(const v1::Dividends& given);
absl::StatusOr<pricing::OwnedTable<pricing::CurvePoint>> ReadCurves(std::string_view field,
                                                                    const v1::Curves& given);

}  // namespace warpcalc::server
