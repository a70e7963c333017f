#include <gmpxx.h>

#include <set>

#include "gpu/bigint/kernels.h"
#include "gpu/device/cpu_device.h"
#include "gpu/pi_digits/bellard.h"
#include "gpu/pi_digits/expansion.h"
#include "tests/workloads/bigint/plan_suite.h"

namespace warpcalc::testing {
namespace {

// Pi times `one`, nearly, by the iteration of Gauss and Legendre, which the product does not use.
mpz_class PiTimes(const mpz_class& one) {
  const mpz_class unit = one << 128;
  mpz_class a = unit;
  mpz_class b = sqrt(mpz_class(unit * unit / 2));
  mpz_class t = unit / 4;
  for (int step = 0; abs(a - b) > 4; ++step) {
    const mpz_class mean = (a + b) / 2;
    b = sqrt(mpz_class(a * b));
    t -= ((a - mean) * (a - mean) << step) / unit;
    a = mean;
  }
  return a * a / t >> 128;
}

std::string Decimals(uint32_t digits) {
  mpz_class one;
  mpz_ui_pow_ui(one.get_mpz_t(), 10, digits);
  return PiTimes(one).get_str().substr(1);
}

class PiDigitsTest : public PlanSuite {
 protected:
  std::string Compute(uint32_t digits, const bigint::PlanOptions& options) {
    pi_digits::Expansion expansion(digits, options);
    RunTask(expansion.jobs());
    const absl::StatusOr<std::string_view> decimals = expansion.Decimals();
    EXPECT_TRUE(decimals.ok()) << digits << ": " << decimals.status();
    return std::string(decimals.value_or(""));
  }
};
INSTANTIATE_ON_DEVICES(PiDigitsTest, "cpu", "fake", "cuda");

// Six nines start at place 762, and the first five zeros at 17,534.
TEST_P(PiDigitsTest, AreCutAndNotRounded) {
  const std::string all = Decimals(17'540);
  ASSERT_EQ(all.substr(761, 6), "999999");
  ASSERT_EQ(all.substr(17'533, 5), "00000");
  for (const uint32_t digits : {1, 2, 3, 4, 8, 9, 10, 143, 144, 761, 762, 766, 767, 17'533})
    EXPECT_TRUE(Compute(digits, Options()) == all.substr(0, digits)) << digits;
}

TEST_P(PiDigitsTest, MatchAnotherMethodHoweverTheWorkIsCut) {
  const uint32_t most = on_gpu() ? 20'000 : is_simulated() ? 9'000 : 60'000;
  const std::string all = Decimals(most);
  for (uint32_t digits = 800; digits < most; digits += digits / 3)
    EXPECT_TRUE(Compute(digits, CrampedOptions()) == all.substr(0, digits)) << digits;
}

// From y-cruncher's table.
TEST_P(PiDigitsTest, EndAsPublished) {
  if (is_simulated()) GTEST_SKIP() << "too long to simulate";
  EXPECT_TRUE(Compute(1'000'000, Options()).ends_with("5779458151"));
  if (!on_gpu()) return;
  EXPECT_TRUE(Compute(10'000'000, Options()).ends_with("5348955897"));
  EXPECT_TRUE(Compute(100'000'000, Options()).ends_with("0187751592"));
}

TEST_P(PiDigitsTest, ReachABillion) {
  if (!on_gpu() || NewDevice()->memory().free < 40 * kGiB) GTEST_SKIP() << "needs a large card";
  Rig rig(NewDevice(), {.workers = 3, .device_bytes = 36 * kGiB, .staging_bytes = 16 * kMiB});
  pi_digits::Expansion expansion(1'000'000'000, Options());
  rig.Run(expansion.jobs());
  EXPECT_TRUE(expansion.Decimals().value().ends_with("5275045519"));
}

TEST_P(PiDigitsTest, BellardsFormulaConfirmsOnlyTheRightBits) {
  for (const uint32_t place : {64, 65, 10'237, 10'238, 100'000}) {
    pi_digits::BellardJob job(place);
    Run({&job});
    const uint64_t bits = PiTimes(mpz_class(1) << place).get_ui();
    EXPECT_TRUE(job.Confirms(bits)) << place;
    EXPECT_FALSE(job.Confirms(bits ^ 1 << 20)) << place;
  }
}

// A billion digits take moduli and exponents past 2^31.
TEST(PiDigits, BellardsTermsTakeWholeWords) {
  for (const uint32_t m : {1U, 3U, 0x7FFFFFFFU, 0x80000001U, 3'321'928'199U, 0xFFFFFFFFU}) {
    for (const uint32_t exponent : {0U, 63U, 64U, 65U, 1000U, 0x80000020U, 3'321'928'200U}) {
      const mpz_class modulus = mpz_class(m) << 64;
      mpz_class power = 2;
      mpz_powm_ui(power.get_mpz_t(), power.get_mpz_t(), exponent, modulus.get_mpz_t());
      EXPECT_EQ(pi_digits::QuotientOfPower(exponent, m), mpz_class(power / m).get_ui());
    }
  }
}

TEST(PiDigits, AHundredMillionFitTheDefaultPoolAndABillionTheOffsets) {
  const auto bytes = [](uint32_t digits) {
    pi_digits::Expansion expansion(digits, {});
    const JobShape shape = expansion.jobs()[0]->Shape(DeviceKind::kCuda);
    return shape.scratch.For(1) + shape.output.For(1);
  };
  EXPECT_LT(bytes(100'000'000), ResidentShare(8 * kGiB));
  EXPECT_LT(bytes(pi_digits::MaxDigits(DeviceKind::kCuda)), 16 * kGiB);
}

// Flips one bit of one step's result, for one step after another.
TEST(PiDigits, AFaultAnywhereIsHarmlessOrCaught) {
  constexpr uint32_t kDigits = 1500;
  const std::string right = Decimals(kDigits);
  pi_digits::Expansion expansion(kDigits, {DeviceKind::kCpu});
  Rig(std::make_unique<CpuDevice>()).Run({expansion.jobs()[1]});
  Job& job = *expansion.jobs()[0];
  const JobShape shape = job.Shape(DeviceKind::kCpu);
  bigint::OwnPlan own = *static_cast<const bigint::OwnPlan*>(shape.launch_data);
  own.rounds = static_cast<uint32_t>(own.plan.work());

  const Piece piece{0, 1, kAlignment, 2 * kAlignment,
                    2 * kAlignment + RoundUp(shape.output.For(1), kAlignment)};
  std::mt19937 random(1);
  std::set<std::string> verdicts;
  for (int trial = 0; trial < 400; ++trial) {
    std::vector<uint64_t> memory((piece.scratch + shape.scratch.For(1)) / sizeof(uint64_t));
    std::memcpy(memory.data(), &piece, sizeof piece);
    Batch batch{.memory = reinterpret_cast<std::byte*>(memory.data()),
                .units = 1,
                .piece_count = 1,
                .end_round = 1 + static_cast<uint32_t>(random() % own.rounds),
                .launch_data = &own};
    bigint::RunPlanOnCpu(batch);
    const bigint::Number out = bigint::LaunchesOf(batch).steps.back().out;
    const bigint::Item item{bigint::RowOf(batch, 0, own.plan.format()),
                            static_cast<uint32_t>(random() % out.items)};
    out.Writable(item)[random() % out.count] ^= 1U << random() % 32;
    batch.first_round = std::exchange(batch.end_round, own.rounds);
    bigint::RunPlanOnCpu(batch);

    job.Collect({0, 1}, {batch.memory + piece.output, shape.output.For(1)});
    const absl::StatusOr<std::string_view> decimals = expansion.Decimals();
    EXPECT_TRUE(!decimals.ok() || *decimals == right) << trial;
    verdicts.emplace(decimals.status().message());
  }
  EXPECT_EQ(verdicts.size(), 4U) << "no harm, and each of three checks";
}

}  // namespace
}  // namespace warpcalc::testing
