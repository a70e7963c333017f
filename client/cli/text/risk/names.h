#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "client/cli/text/words.h"

namespace warpcalc::cli {

// The name in a cell of underlyings, or nothing for "-", "N/A" and the like. "NA" is a ticker.
std::string_view UnderlyingIn(std::string_view cell);

// Is the same for names that may be meant as one: those that differ only in letter case, in a last
// full stop, in how an accent is encoded, or as 0700, 700 and 700.0 do.
std::string Folded(std::string_view name);

// "acme" for "acme 06/18/2027 110.00 c" or ".acme270618c110", which are options' symbols in forms
// that ParseSymbol does not read. It is empty for any other Folded name.
std::string_view LikelyRoot(std::string_view folded);

// Numbers the names in a column from 0, in the order in which they first appear. Spaces around a
// name do not count.
class Names {
 public:
  uint32_t NumberOf(std::string_view cell) {
    const auto [entry, is_new] = numbers_.try_emplace(Simplified(Trim(cell)), names_.size());
    if (is_new) names_.emplace_back(Trim(cell));
    return entry->second;
  }

  size_t size() const { return names_.size(); }
  // As it was first spelt.
  const std::string& operator[](size_t number) const { return names_[number]; }

  // Two names that are the same when Folded.
  std::optional<std::pair<std::string, std::string>> LookAlikes() const;

 private:
  absl::flat_hash_map<std::string, uint32_t> numbers_;
  std::vector<std::string> names_;
};

}  // namespace warpcalc::cli
