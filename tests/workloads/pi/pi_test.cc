#include "tests/reference/pi.h"

#include <cmath>
#include <numbers>
#include <sstream>

#include "gpu/pi/run.h"
#include "tests/support/rig.h"

namespace warpcalc::testing {
namespace {

TEST(Philox, MatchesRandom123) {
  REQUIRE_REFERENCE_DATA();
  int checked = 0;
  for (const std::string& line : ReferenceLines("random/philox.txt")) {
    if (!line.starts_with("10 ")) continue;
    std::array<uint32_t, 10> w{};
    std::istringstream words(line.substr(3));
    for (uint32_t& word : w) words >> std::hex >> word;
    const PhiloxBlock x = Philox({w[0], w[1], w[2], w[3]}, uint64_t{w[5]} << 32 | w[4]);
    EXPECT_EQ((std::array{x.w0, x.w1, x.w2, x.w3}), (std::array{w[6], w[7], w[8], w[9]})) << line;
    ++checked;
  }
  EXPECT_GT(checked, 0);
}

TEST(PiMath, JudgesCellsAtTheEdgeExactly) {
  EXPECT_TRUE(pi::IsHit(UINT32_MAX, 65535));   // 2^64 - 2^32 + 2^32 - 2^16
  EXPECT_FALSE(pi::IsHit(UINT32_MAX, 65536));  // 2^64 + 2^16
  EXPECT_FALSE(pi::IsHit(UINT32_MAX, UINT32_MAX));
  EXPECT_TRUE(pi::IsHit(3037000499, 3037000499));
  EXPECT_FALSE(pi::IsHit(3037000500, 3037000500));
}

TEST(PiEstimate, HasWilsonsInterval) {
  // For 8 of 10, Wilson's 95% interval is 0.4902 to 0.9433.
  const pi::Estimate some = pi::EstimateFromHits(8, 10);
  EXPECT_DOUBLE_EQ(some.value, 3.2);
  EXPECT_NEAR(some.low / 4, 0.4902, 1e-4);
  EXPECT_NEAR(some.high / 4, 0.9433, 1e-4);
  for (const uint64_t hits : {0, 1}) {
    const pi::Estimate one = pi::EstimateFromHits(hits, 1);
    EXPECT_TRUE(one.low >= 0 && one.low < std::numbers::pi && one.high > std::numbers::pi &&
                one.high <= 4);
  }
}

class PiTest : public DeviceTest {
 protected:
  uint64_t Hits(uint64_t seed, uint64_t first, uint64_t samples) {
    pi::HitCount count({seed, first, first + (samples - 1)});
    Run({&count});
    return count.hits();
  }

  struct Result {
    pi::Tally total;
    pi::Estimate estimate;
    bool reached_target;
  };

  // In tasks of at most `per_task` samples.
  Result Estimate(pi::Method method, uint64_t seed, uint64_t first, uint64_t samples,
                  std::optional<double> target = {}, uint64_t per_task = kTooLarge) {
    pi::Run run(method, {seed, first, first + (samples - 1)}, target);
    for (uint64_t until = per_task; !run.is_complete(); until = AddSizes(until, per_task)) {
      for (Jobs jobs; !(jobs = run.NextJobs(until)).empty();) Run(jobs);
    }
    return {run.total(), run.estimate(), run.reached_target()};
  }
};
INSTANTIATE_ON_DEVICES(PiTest, "cpu", "cuda");

TEST_P(PiTest, MatchesTheDefinitionAtAwkwardRanges) {
  constexpr uint64_t kSeed = 0xFEDCBA9876543210;
  for (const uint64_t samples : {1, 2, 3, 65535, 65536, 65537, 200'003}) {
    const uint64_t across_2_32 = (uint64_t{1} << 32) - samples / 2;
    const uint64_t across_2_33 = (uint64_t{1} << 33) - samples / 2;
    for (const uint64_t first :
         {uint64_t{0}, uint64_t{1}, uint64_t{65535}, across_2_32, across_2_33, 0 - samples}) {
      EXPECT_EQ(Hits(kSeed, first, samples), reference::CountHits(kSeed, first, samples))
          << first << " + " << samples;
    }
  }
}

// Enough points that some lie nearer the circle than fp32 can tell.
TEST_P(PiTest, IsExactOverManySamples) {
  EXPECT_EQ(Hits(1, 0, 150'000'000), reference::CountHits(1, 0, 150'000'000));
}

TEST_P(PiTest, SobolMatchesTheDefinitionAtAwkwardRanges) {
  constexpr uint64_t kSeed = 0xFEDCBA9876543210;
  for (const uint64_t samples : {1, 31, 32, 33, 1000, 200'003}) {
    for (const uint64_t middle :
         {samples / 2, uint64_t{1} << 23, uint64_t{1} << 32, uint64_t{1} << 37,
          uint64_t{0xABCDEF0123456789}, samples / 2 - samples}) {
      const uint64_t first = middle - samples / 2;
      EXPECT_EQ(Estimate(pi::Method::kSobol, kSeed, first, samples).total.hits,
                reference::CountSobolHits(kSeed, first, samples))
          << first << " + " << samples;
    }
  }
  EXPECT_EQ(Estimate(pi::Method::kSobol, 1, 5, 17'000'000).total.hits,
            reference::CountSobolHits(1, 5, 17'000'000));
}

TEST_P(PiTest, IntervalsCoverPi95TimesIn100) {
  for (const pi::Method method : {pi::Method::kPlain, pi::Method::kSobol}) {
    for (const std::optional<double> target :
         {std::optional<double>(), {method == pi::Method::kPlain ? 1e-2 : 1e-3}}) {
      int covered = 0;
      for (uint64_t seed = 0; seed < 1000; ++seed) {
        const pi::Estimate e =
            Estimate(method, seed << 32, 0, target ? 1 << 30 : 100'003, target).estimate;
        covered += e.low <= std::numbers::pi && std::numbers::pi <= e.high ? 1 : 0;
      }
      EXPECT_TRUE(covered >= 930 && covered <= 970) << covered << " by method " << int(method);
    }
  }
}

// On a card the last count is 2^34 points in each replicate.
TEST_P(PiTest, SobolsErrorFallsAsThePowerThreeQuarters) {
  for (const int order : {10, 20, on_gpu() ? 39 : 30}) {
    const pi::Estimate e = Estimate(pi::Method::kSobol, 3, 0, uint64_t{1} << order).estimate;
    EXPECT_NEAR(std::log2(pi::SamplesFor(pi::Method::kSobol, e.half_width())), order, 1);
    EXPECT_NEAR(e.value, std::numbers::pi, 2 * e.half_width());
  }
}

TEST_P(PiTest, SobolsIntervalIsSensibleAtAFewSamples) {
  for (const uint64_t samples : {1, 2, 32, 33, 511, 512}) {
    const pi::Estimate e = Estimate(pi::Method::kSobol, 1, 0, samples).estimate;
    EXPECT_TRUE(0 <= e.low && e.low <= e.value && e.value <= e.high && e.high <= 4 &&
                e.half_width() > 0.01)
        << samples;
  }
}

TEST_P(PiTest, StopsAtTheSameFixedCountHoweverItIsCut) {
  for (const auto& [method, target, count] :
       {std::tuple(pi::Method::kPlain, 1e-3, uint64_t{5} << 21),
        {pi::Method::kSobol, 1e-4, uint64_t{1} << 22}}) {
    for (const uint64_t per_task : {kTooLarge, uint64_t{300'007}}) {
      const Result result = Estimate(method, 9, 0, 1 << 30, target, per_task);
      EXPECT_TRUE(result.reached_target && result.estimate.half_width() <= target);
      EXPECT_EQ(result.total.samples, count);
      EXPECT_EQ(result.total.hits, Estimate(method, 9, 0, count).total.hits);
    }
    EXPECT_FALSE(Estimate(method, 9, 0, 5000, target).reached_target);
    EXPECT_FALSE(Estimate(method, 9, 0, 600, 1.0).reached_target);
  }
}

TEST_P(PiTest, EveryBitOfTheSeedMatters) {
  for (const pi::Method method : {pi::Method::kPlain, pi::Method::kSobol}) {
    const auto hits = [&](uint64_t seed) {
      return std::pair(Estimate(method, seed, 0, 20'011).total.hits,
                       Estimate(method, seed, 0, 300'007).total.hits);
    };
    for (int bit = 0; bit < 64; ++bit) EXPECT_NE(hits(uint64_t{1} << bit), hits(0)) << bit;
  }
}

TEST_P(PiTest, RangesAddUp) {
  EXPECT_EQ(Hits(5, 0, 1'000'001) + Hits(5, 1'000'001, 2'345'678), Hits(5, 0, 3'345'679));
}

}  // namespace
}  // namespace warpcalc::testing
