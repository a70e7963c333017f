// The fuzz targets on the same few hundred mutations of their seeds in every run.
#include <gtest/gtest.h>

#include <random>

#include "absl/strings/escaping.h"
#include "tests/fuzz/targets.h"

namespace warpcalc::fuzz {
namespace {

void Mutate(std::string& bytes, std::mt19937& random) {
  const size_t at = random() % (bytes.size() + 1);
  const size_t length = 1 + random() % 8;
  const char any = static_cast<char>(random());
  switch (random() % 6) {
    case 0:
      bytes.erase(at, length);
      break;
    case 1:
      bytes.insert(at, 1, any);
      break;
    case 2:
      bytes.insert(random() % (bytes.size() + 1), bytes.substr(at, 4 * length));
      break;
    case 3:
      bytes.replace(at, 1, 1, "\x00\x01\x7F\x80\xFF"[random() % 5]);
      break;
    default:
      bytes.replace(at, 1, 1, any);
  }
}

class Seeded : public ::testing::TestWithParam<Target> {};
INSTANTIATE_TEST_SUITE_P(Fuzz, Seeded, ::testing::ValuesIn(AllTargets()),
                         [](const auto& target) { return target.param.name; });

TEST_P(Seeded, PropertiesHoldForMutatedSeeds) {
  const Target& target = GetParam();
  for (const std::string& seed : target.seeds) EXPECT_TRUE(target.run(seed)) << absl::CEscape(seed);
  std::mt19937 random(1);
  for (size_t i = 0; i < 500; ++i) {
    std::string input = target.seeds[i % target.seeds.size()];
    for (size_t changes = 0; changes <= i % 3; ++changes) Mutate(input, random);
    ASSERT_NO_THROW(target.run(input)) << absl::CEscape(input);
  }
}

}  // namespace
}  // namespace warpcalc::fuzz
