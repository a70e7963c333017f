#pragma once

#include <array>
#include <cstdint>

#include "gpu/bigint/kernels.h"
#include "gpu/pi/kernels.h"
#include "gpu/pricing/kernels.h"
#include "gpu/scan/kernels.h"

namespace warpcalc::server {

// What the server offers, for the metrics that must exist before the first request.
enum class Workload : uint8_t { kPrice, kPi, kScan, kBigint };
inline constexpr std::array kWorkloadNames = {"price", "pi", "scan", "bigint"};

inline constexpr std::array kKernels = {
    &pricing::kCrrEuropean, &pricing::kCrrAmerican, &pi::kPlain,     &scan::kScan,
    &bigint::kAdd,          &bigint::kMultiply,     &bigint::kPower,
};

}  // namespace warpcalc::server
