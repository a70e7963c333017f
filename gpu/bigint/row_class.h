// Sorts rows into classes, of either kind, and tells the engine about each.
#pragma once

#include "gpu/bigint/rows.h"
#include "gpu/engine/job.h"

namespace warpcalc::bigint {

// A sum, product, division or modular power that is too long for a warp gets its huge routine here.
uint32_t VariantFor(Routine routine, const Header& header);

// Without regard to the scratch.
RowFormat FormatOfVariant(uint32_t variant);

// The rounds that a card takes over the row.
uint32_t RoundsOfRow(uint32_t variant, const Header& header);

// A first guess at the time that one processor takes over the row.
double SecondsOfRow(uint32_t variant, const Header& header, DeviceKind device);

// All but the units.
JobShape ShapeOfClass(uint32_t variant, uint32_t rounds, DeviceKind device);

}  // namespace warpcalc::bigint
