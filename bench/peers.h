// What a user could call instead, as launchers for Harness::MeasurePeer.
#pragma once

#include "gpu/core/kernel.h"

namespace warpcalc::bench {

// Memory is the input, the output, and kCubScratchBytes. A unit is an item.
inline constexpr uint64_t kCubScratchBytes = uint64_t{1} << 24;
void CubSumOfFloats(const Batch& batch, CudaStreamHandle stream);
void CubSumOfDoubles(const Batch& batch, CudaStreamHandle stream);
void CubSumOfLongs(const Batch& batch, CudaStreamHandle stream);

// Copies the first `units` bytes to just after them.
void CopyOnDevice(const Batch& batch, CudaStreamHandle stream);

// Memory is a uint64_t count of hits. A unit is kCurandPointsPerUnit points.
inline constexpr uint64_t kCurandPointsPerUnit = uint64_t{1} << 22;
void CurandPi(const Batch& batch, CudaStreamHandle stream);

// Each prices one of simulation.cc's options in floats. Memory is two doubles: the sum of the
// discounted payoffs, and of their squares. A unit is kCurandPathsPerUnit paths.
inline constexpr uint32_t kCurandSteps = 252;
inline constexpr uint32_t kCurandPathsPerUnit = 4096;
inline constexpr double kCurandHestonYears = kCurandSteps / 32.0;  // so our steps are as long
void CurandAsian(const Batch& batch, CudaStreamHandle stream);
void CurandHeston(const Batch& batch, CudaStreamHandle stream);

}  // namespace warpcalc::bench
