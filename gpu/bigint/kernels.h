// A unit is a row, laid out as rows.h says. The variant is its class.
#pragma once

#include "gpu/core/kernel.h"

namespace warpcalc::bigint {

void ComputeWithGmp(const Batch& batch);
void LaunchArithmetic(const Batch& batch, CudaStreamHandle stream);
void LaunchPower(const Batch& batch, CudaStreamHandle stream);
void LaunchGcd(const Batch& batch, CudaStreamHandle stream);
void LaunchPrime(const Batch& batch, CudaStreamHandle stream);
void LaunchHuge(const Batch& batch, CudaStreamHandle stream);
void RunPlanOnCpu(const Batch& batch);
void SquaresWithGmp(const Batch& batch);
void LaunchSquares(const Batch& batch, CudaStreamHandle stream);
void TableProductsWithGmp(const Batch& batch);
void LaunchTableProducts(const Batch& batch, CudaStreamHandle stream);
void GatherOnCpu(const Batch& batch);
void LaunchGather(const Batch& batch, CudaStreamHandle stream);

// The CPU leaves every row to GMP, which cannot pause.
constexpr Kernel KernelOf(const char* name, decltype(Kernel::launch_on_cuda) launch,
                          double core_rate, double multiprocessor_rate) {
  return {name,      ComputeWithGmp,      launch,
          core_rate, multiprocessor_rate, /*is_bounded_on_cpu=*/false};
}

// Cost is in limbs.
inline constexpr Kernel kAdd = KernelOf("bigint_add", LaunchArithmetic, 3e8, 1e9);
// Cost is in products of two limbs, or what takes a card as long.
inline constexpr Kernel kMultiply = KernelOf("bigint_mul", LaunchArithmetic, 4e9, 5e10);
inline constexpr Kernel kDivide = KernelOf("bigint_divmod", LaunchArithmetic, 1e10, 5e10);
inline constexpr Kernel kModMultiply = KernelOf("bigint_modmul", LaunchArithmetic, 1e10, 5e10);
inline constexpr Kernel kPower = KernelOf("bigint_modexp", LaunchPower, 5e9, 5e10);
inline constexpr Kernel kGcd = KernelOf("bigint_gcd", LaunchGcd, 3e10, 5e10);
inline constexpr Kernel kPrimality = KernelOf("bigint_isprime", LaunchPrime, 6e9, 5e10);
// The units of these two are laid out as warp/table_power.h says.
inline constexpr Kernel kSquares{
    "bigint_squares",           SquaresWithGmp, LaunchSquares, 4e9, 5e10,
    /*is_bounded_on_cpu=*/false};
inline constexpr Kernel kTableProducts{"bigint_table",
                                       TableProductsWithGmp,
                                       LaunchTableProducts,
                                       4e9,
                                       5e10,
                                       /*is_bounded_on_cpu=*/false};
// Cost is in words moved.
inline constexpr Kernel kHuge = KernelOf("bigint_huge", LaunchHuge, 5e8, 5e9);
inline constexpr Kernel kPlanned{"bigint_plan", RunPlanOnCpu, LaunchHuge,
                                 5e8,           5e9,          /*is_bounded_on_cpu=*/false};
inline constexpr Kernel kGather{"bigint_gather", GatherOnCpu, LaunchGather, 3e8, 1e9};

}  // namespace warpcalc::bigint
