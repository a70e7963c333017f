#include "tests/support/environment.h"

#include <cstdlib>
#include <fstream>

#include "absl/strings/str_split.h"

namespace warpcalc::testing {

bool IsGpuRequired() {
  const char* value = std::getenv("WARPCALC_REQUIRE_GPU");
  return value != nullptr && std::string(value) == "1";
}

std::filesystem::path ReferenceData(const std::string& name) {
  const char* folder = std::getenv("WARPCALC_DATA_DIR");
  return std::filesystem::path(folder != nullptr ? folder : WARPCALC_DEFAULT_DATA_DIR) / name;
}

std::vector<std::string> ReferenceLines(const std::string& name) {
  std::ifstream file(ReferenceData(name));
  std::vector<std::string> lines;
  for (std::string line; std::getline(file, line);) {
    if (line.ends_with('\r')) line.pop_back();
    if (!line.empty() && !line.starts_with('#')) lines.push_back(line);
  }
  EXPECT_FALSE(lines.empty()) << ReferenceData(name);
  return lines;
}

std::vector<std::map<std::string, std::string>> ReferenceTable(const std::string& name) {
  const std::vector<std::string> lines = ReferenceLines(name);
  std::vector<std::map<std::string, std::string>> rows;
  for (size_t i = 1; i < lines.size(); ++i) {
    const std::vector<std::string> names = absl::StrSplit(lines[0], ',');
    const std::vector<std::string> cells = absl::StrSplit(lines[i], ',');
    auto& row = rows.emplace_back();
    for (size_t column = 0; column < names.size(); ++column) row[names[column]] = cells.at(column);
  }
  return rows;
}

}  // namespace warpcalc::testing
