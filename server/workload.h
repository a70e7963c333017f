#pragma once

#include <array>
#include <cstdint>

#include "gpu/bigint/kernels.h"
#include "gpu/pi/kernels.h"
#include "gpu/pricing/kernels.h"
#include "gpu/scan/kernels.h"

namespace warpcalc::server {

// What the server offers, for the metrics that must exist before the first request.
enum class Workload : uint8_t { kPrice, kImpliedVol, kPi, kScan, kBigint };
inline constexpr std::array kWorkloadNames = {"price", "implied_vol", "pi", "scan", "bigint"};

inline constexpr std::array kKernels = {
    &pricing::kEuropeanTree,
    &pricing::kAmericanTree,
    &pricing::kFormula,
    &pricing::kBoundary,
    &pricing::kGrid,
    &pricing::kSlowGrid,
    &pi::kPlain,
    &pi::kSobol,
    &scan::kScan,
    &bigint::kAdd,
    &bigint::kMultiply,
    &bigint::kDivide,
    &bigint::kModMultiply,
    &bigint::kPower,
    &bigint::kGcd,
    &bigint::kPrimality,
    &bigint::kHuge,
};

}  // namespace warpcalc::server
