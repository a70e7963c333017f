// The card's big-integer code without a card: on a simulated warp, or a thread at a time.
#include <gtest/gtest.h>

#include "gpu/bigint/calculator.h"
#include "gpu/bigint/huge/dispatch.h"
#include "gpu/bigint/huge/plan.h"
#include "gpu/bigint/kernels.h"
#include "gpu/bigint/tree/product_tree.h"
#include "gpu/bigint/warp/dispatch.h"
#include "gpu/engine/slice.h"
#include "tests/support/fake_device.h"
#include "tests/support/rig.h"
#include "tests/support/simulated_warp.h"
#include "tests/workloads/bigint/bigint_cases.h"

namespace warpcalc::testing {
namespace {

using bigint::Operation;
using bigint::Routine;

constexpr bigint::Fields kFields = bigint::MakeFields();

// Warps of two groups, where two fit: enough for rows to differ within one.
void LaunchWarps(const Batch& batch) {
  using enum Routine;
  const bigint::SizeClass size = bigint::SizeClass::OfVariant(batch.variant);
  const int groups = std::min(2, kWarpSize / size.lanes);
  void (*compute)(const SimulatedLanes&, const Batch&, uint64_t) = nullptr;
  bigint::VisitClass<kAdd, kMultiply, kDivide, kModMultiply, kPower, kFloatPower, kEvenPower, kGcd,
                     kInvert, kSieve, kStrongTest, kLucasTest>(
      size, [&]<Routine kRoutine, int L> { compute = bigint::ComputeRow<kRoutine, L>; });
  for (uint64_t first = 0; first < batch.units; first += groups) {
    SimulateWarp(groups * size.lanes, size.lanes, [&](const SimulatedLanes& lanes) {
      compute(lanes, batch, first + lanes.lane / size.lanes);
    });
  }
}

// Threads go in a scrambled order, so that one which leans on another's work is caught.
void LaunchSteps(const Batch& batch) {
  const bigint::Plan plan(bigint::HugeClass::OfVariant(batch.variant));
  for (const bigint::Step& step : plan.Steps(batch.first_round, batch.end_round)) {
    bigint::VisitKind(step.kind, [&]<bigint::StepKind kKind> {
      for (uint64_t unit = 0; unit < batch.units; ++unit) {
        const bigint::RowMemory row = bigint::RowOf(batch, unit, plan.format());
        for (uint64_t i = 0; i < step.threads; ++i)
          bigint::RunThread<kKind>(step, row, kFields, i * 2'147'483'647 % step.threads);
      }
    });
  }
}

void Launch(const Batch& batch) {
  (IsHuge(bigint::RoutineOf(batch.variant)) ? LaunchSteps : LaunchWarps)(batch);
}

// Takes the shape that a job has on a card, for an engine on another device.
class SimulatedJob final : public Job {
 public:
  explicit SimulatedJob(Job& job) : job_(job) {}

  JobShape Shape(DeviceKind /*device*/) const override {
    static constexpr Kernel kSimulated{"simulated", Launch, nullptr, 1e8, 1};
    JobShape shape = job_.Shape(DeviceKind::kCuda);
    if (shape.kernel != &bigint::kGather) shape.kernel = &kSimulated;
    return shape;
  }
  void Stage(Range range, std::span<std::byte> input) const override { job_.Stage(range, input); }
  void Collect(Range range, std::span<const std::byte> output) override {
    job_.Collect(range, output);
  }

 private:
  Job& job_;
};

void Simulate(const BigintCases& cases, uint32_t rounds_per_step, bool fast_fp64 = true) {
  CpuDevice device;
  const std::unique_ptr<DevicePool> pool = DevicePool::Create(device, kGiB).value();
  bigint::Calculator calculator(reference::RowsOf(cases), fast_fp64);
  for (Jobs jobs; !(jobs = calculator.NextJobs()).empty();) {
    for (Job* job : jobs) {
      const JobShape shape = job->Shape(DeviceKind::kCuda);
      Slice slice;
      slice.Add({.job = job, .shape = shape, .range = {0, shape.units}});
      slice.memory = pool->Acquire(slice.layout.device_bytes()).value();
      std::fill_n(slice.memory.data(), slice.layout.device_bytes(), std::byte{0});
      do {
        slice.Advance(rounds_per_step);
        if (slice.is_first_step()) slice.Stage(slice.memory.data());
        Launch(slice.AsBatch(slice.memory.data()));
      } while (!slice.is_last_step());
      slice.Collect(slice.memory.data() + slice.layout.output_offset());
    }
  }
  ExpectGmpsAnswers(cases, calculator);
}

TEST(SimulatedWarp, ComputesNarrowRowsPausingAnywhere) {
  HardBigints hard(1);
  for (const uint32_t rounds_per_step : {1, 7, 100'000}) {
    BigintCases cases;
    for (const int bits : {1, 2, 32, 33, 64, 65, 102, 103, 129, 193, 257, 321, 385, 512})
      hard.AddCases(bits, 70, 11, cases);
    for (const int exponent_bits : {32, 33, 128, 129, 512, 513, 1024})
      hard.AddCases(64, exponent_bits, 3, cases);
    Simulate(cases, rounds_per_step, rounds_per_step != 7);
  }
}

TEST(SimulatedWarp, CarriesBetweenLanes) {
  HardBigints hard(2);
  for (const bool fast_fp64 : {false, true}) {
    BigintCases cases;
    for (const int bits : {513, 768, 769, 1024, 1038, 1039, 2048}) hard.AddCases(bits, 9, 5, cases);
    for (const int bits : {2049, fast_fp64 ? 16384 : 8192}) hard.AddCases(bits, 2, 1, cases);
    Simulate(cases, 9, fast_fp64);
  }
}

TEST(SimulatedWarp, NeverOverestimatesAQuotientInFloatingPoint) {
  BigintCases cases = NearlyWholeQuotients(64, 5000);
  cases.push_back({Operation::kModExp, 2, 3, mpz_class("13415812454236733439")});
  Simulate(cases, 100);
}

TEST(SimulatedWarp, TellsPrimes) {
  HardBigints hard(3);
  BigintCases cases = StrongPseudoprimes();
  for (const int first : {-3, 8000, 1'000'000'000}) {
    for (int n = first; n < first + 1500; ++n) cases.push_back({Operation::kIsPrime, n});
  }
  for (const int bits : {32, 33, 64, 65, 130}) hard.AddPrimalityTests(bits, 20, cases);
  hard.AddPrimalityTests(513, 1, cases);
  cases.push_back({Operation::kIsPrime, (mpz_class(1) << 521) - 1});
  Simulate(cases, 50);
}

TEST(SimulatedCard, ComputesHugeRowsPausingAnywhere) {
  HardBigints hard(4);
  for (const uint32_t rounds_per_step : {1, 5, 64}) {
    BigintCases cases;
    for (const int bits : {16385, 20480, 32768, 32769, 70'000, 140'000})
      hard.AddArithmetic(bits, 12, cases);
    Simulate(cases, rounds_per_step);
  }
}

TEST(SimulatedCard, CarriesThroughThreeLevelsOfFlags) {
  const mpz_class power = mpz_class(1) << (1 << 21);
  Simulate({{Operation::kAdd, power - 1, 1},
            {Operation::kSubtract, power, 1},
            {Operation::kMultiply, power - 1, power - 1},
            {Operation::kDivMod, power - 1, (mpz_class(1) << (1 << 20)) + 1}},
           64);
}

TEST(SimulatedCard, KeepsAProductBetweenItsLevels) {
  Rig rig(std::make_unique<FakeDevice>(), {.device_bytes = 2 * kMiB, .staging_bytes = kMiB});
  for (const Factors& factors : HardBigints(5).LongProducts()) {
    const auto tree = bigint::ProductTree::Plan(ValuesOf(factors), {DeviceKind::kCuda, kMiB});
    ASSERT_NE(tree, nullptr);
    std::deque<SimulatedJob> simulated;
    Jobs jobs = tree->NextJobs();
    for (Job*& job : jobs) job = &simulated.emplace_back(*job);
    rig.Run(jobs);
    ExpectGmpsProduct(factors, *tree);
  }
}

// What makes the largest transform exact, which is too slow to simulate.
TEST(SimulatedCard, FieldsHoldTheLargestProduct) {
  const uint64_t words = bigint::MaxOperandBits(DeviceKind::kCuda) / 32;
  EXPECT_EQ(2 * words, uint64_t{1} << bigint::kMostOrder);
  mpz_class range = 1;
  for (const bigint::Field& field : kFields.at) {
    range *= field.modulus.prime;
    uint32_t root = field.Root(words / 2);
    for (int i = 1; i < bigint::kMostOrder; ++i) root = field.modulus.Multiply(root, root);
    EXPECT_EQ(field.modulus.Multiply(1, root), field.modulus.prime - 1);
  }
  EXPECT_TRUE((mpz_class(words) << 64) < range);
}

}  // namespace
}  // namespace warpcalc::testing
