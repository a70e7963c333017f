// The flags that `price` and `implied-vol` share.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "client/cli/args/command.h"
#include "client/cli/text/book/settings.h"

namespace warpcalc::cli {

struct BookFlags {
  // Adds the flags, which write to these members. `book.quoted` has been set.
  void AddTo(std::vector<Flag>& flags);
  // Reads the curves' files.
  absl::StatusOr<BookSettings> Settings(Console& console) const;

  std::string file;
  Dialect dialect;
  BookSettings book;  // but for what follows
  std::optional<std::string> as_of;
  std::map<std::string, std::string> curve_files;  // by field
};

}  // namespace warpcalc::cli
