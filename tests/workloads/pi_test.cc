#include "tests/reference/pi.h"

#include <numbers>
#include <sstream>

#include "gpu/pi/estimate.h"
#include "gpu/pi/job.h"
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

TEST_P(PiTest, RangesAddUp) {
  EXPECT_EQ(Hits(5, 0, 1'000'001) + Hits(5, 1'000'001, 2'345'678), Hits(5, 0, 3'345'679));
}

}  // namespace
}  // namespace warpcalc::testing
