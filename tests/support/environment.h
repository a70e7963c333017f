// What a test may find missing on this machine. Each gap is a visible skip.
#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "absl/status/status.h"

#define ASSERT_OK(expression) ASSERT_EQ((expression), absl::OkStatus())

#define SKIP_WITHOUT_GPU(reason)                                                \
  do {                                                                          \
    if (::warpcalc::testing::IsGpuRequired()) FAIL() << "no GPU: " << (reason); \
    GTEST_SKIP() << "no GPU: " << (reason);                                     \
  } while (false)

#define REQUIRE_REFERENCE_DATA()                                        \
  if (!std::filesystem::exists(::warpcalc::testing::ReferenceData(""))) \
  GTEST_SKIP() << "no reference data in " << ::warpcalc::testing::ReferenceData("")

#define INSTANTIATE_ON_DEVICES(suite, ...)                            \
  INSTANTIATE_TEST_SUITE_P(On, suite, ::testing::Values(__VA_ARGS__), \
                           [](const auto& device) { return device.param; })

namespace warpcalc::testing {

// WARPCALC_REQUIRE_GPU=1.
bool IsGpuRequired();

// A file under WARPCALC_DATA_DIR, by default ../shared/data beside the checkout.
std::filesystem::path ReferenceData(const std::string& name);
std::vector<std::string> ReferenceLines(const std::string& name);
// Each row's cells by column name.
std::vector<std::map<std::string, std::string>> ReferenceTable(const std::string& name);

}  // namespace warpcalc::testing
