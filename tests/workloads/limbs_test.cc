// The card's big-integer code, on a simulated warp.
#include <gtest/gtest.h>

#include "gpu/bigint/kernels.h"
#include "gpu/bigint/warp_rows.h"
#include "gpu/core/warp.h"
#include "gpu/device/cpu_device.h"
#include "gpu/engine/slice.h"
#include "tests/support/simulated_warp.h"
#include "tests/workloads/bigint_cases.h"

namespace warpcalc::testing {
namespace {

using bigint::Routine;

// Warps of two groups, where two fit: enough for rows to differ within one.
template <Routine kRoutine>
void Launch(const Batch& batch) {
  const bigint::SizeClass size = bigint::SizeClass::OfVariant(batch.variant);
  const int groups = std::min(2, kWarpSize / size.lanes);
  bigint::VisitLimbs(size.limbs, [&](auto limbs) {
    for (uint64_t first = 0; first < batch.units; first += groups) {
      SimulateWarp(groups * size.lanes, size.lanes, [&](const SimulatedLanes& lanes) {
        bigint::ComputeRow<kRoutine, decltype(limbs)::value>(lanes, batch,
                                                             first + lanes.lane / size.lanes);
      });
    }
  });
}

void Simulate(const std::vector<reference::BigintCase>& cases, uint32_t rounds_per_step) {
  CpuDevice device;
  const std::unique_ptr<DevicePool> pool = DevicePool::Create(device, kGiB).value();
  const bigint::Calculator calculator(reference::RowsOf(cases));
  for (Job* job : calculator.jobs()) {
    const JobShape shape = job->Shape(DeviceKind::kCuda);
    Slice slice;
    slice.Add({.job = job, .shape = shape, .range = {0, shape.units}});
    slice.memory = pool->Acquire(slice.layout.device_bytes()).value();
    std::fill_n(slice.memory.get(), slice.layout.device_bytes(), std::byte{0});
    slice.Stage(slice.memory.get());
    for (; slice.end_round < slice.rounds; slice.first_round = slice.end_round) {
      slice.end_round = std::min(slice.rounds, slice.first_round + rounds_per_step);
      if (shape.kernel == &bigint::kAdd) Launch<Routine::kAdd>(slice.AsBatch());
      if (shape.kernel == &bigint::kMultiply) Launch<Routine::kMultiply>(slice.AsBatch());
      if (shape.kernel == &bigint::kPower) Launch<Routine::kPower>(slice.AsBatch());
    }
    slice.Collect(slice.memory.get() + slice.layout.output_offset());
  }
  ExpectGmpsAnswers(cases, calculator);
}

TEST(SimulatedWarp, ComputesNarrowRowsPausingAnywhere) {
  HardBigints hard(1);
  for (const uint32_t rounds_per_step : {1, 7, 100'000}) {
    std::vector<reference::BigintCase> cases;
    for (const int bits : {1, 2, 32, 33, 64, 65, 129, 193, 257, 321, 385, 512})
      hard.AddCases(bits, 70, 11, cases);
    for (const int exponent_bits : {128, 129, 512, 513, 1024})
      hard.AddCases(64, exponent_bits, 5, cases);
    Simulate(cases, rounds_per_step);
  }
}

TEST(SimulatedWarp, CarriesBetweenLanes) {
  HardBigints hard(2);
  std::vector<reference::BigintCase> cases;
  for (const int bits : {513, 768, 769, 1024, 1025, 2048}) hard.AddCases(bits, 17, 9, cases);
  for (const int bits : {2049, 8192, 16384}) hard.AddCases(bits, 3, 1, cases);
  Simulate(cases, 9);
}

}  // namespace
}  // namespace warpcalc::testing
