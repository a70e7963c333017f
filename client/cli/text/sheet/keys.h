#pragma once

#include <cstdint>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "client/cli/text/sheet/sheet.h"

namespace warpcalc::cli {

// The column that groups a sheet's rows. Keys are equal if they are once Simplified. Keys that
// differ, but perhaps only in letter case or in how an accent is encoded, get a note.
class Keys {
 public:
  Keys(Sheet& sheet, size_t column) : sheet_(sheet), column_(column) {}

  // Call one of these for every row. Whether its key differs from that of the row before, which
  // for the first row is blank:
  bool StartsRun();
  // Its group, numbered from 0 in the order of first rows. This remembers every key.
  uint64_t Group();

 private:
  void NoteLookAlike();

  Sheet& sheet_;
  size_t column_;
  bool has_rows_ = false;
  std::string key_;  // of the latest row
  absl::flat_hash_map<std::string, uint64_t> groups_;
  absl::flat_hash_set<std::string> lower_case_;  // of the groups' keys
};

}  // namespace warpcalc::cli
