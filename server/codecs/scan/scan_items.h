// Converts between the forms of an Items message and the packed bytes that a scan takes.
#pragma once

#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "gpu/engine/job.h"
#include "gpu/scan/settings.h"
#include "warpcalc/v1/scan.pb.h"

namespace warpcalc::server {

// How many items the message holds, if its form suits the type and every value fits it.
absl::StatusOr<uint64_t> CountItems(const std::string& field, const v1::Items& items,
                                    scan::ItemType type);
// The same for checked items.
uint64_t SizeOf(const v1::Items& items, scan::ItemType type);

// Whether checked items are in one of the repeated fields, not in `raw`.
bool AreListed(const v1::Items& items);

// The packed bytes of a range: the message's own, or else a copy in `packed`.
std::span<const std::byte> ViewOf(const v1::Items& items, scan::ItemType type, Range range,
                                  std::string& packed);
void UnpackToList(std::span<const std::byte> packed, scan::ItemType type, v1::Items& items);

}  // namespace warpcalc::server
