// The flags of every command that reads a book of options.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "client/cli/args/command.h"
#include "client/cli/text/book/settings.h"

namespace warpcalc::cli {

struct BookFlags {
  // Adds the flags of the command's fields, and the others, all of which write to these members.
  void AddTo(Command& command);
  // --model, which offers some of "black-scholes", "black76", "bachelier" and "heston".
  Flag ModelFlag(const std::vector<std::string>& models);
  // Without the flags that describe the layout of the book's own file.
  Dialect DialectOfOtherFiles() const;
  // Reads the curves' files.
  absl::StatusOr<BookSettings> Settings(Console& console) const;

  std::string file;
  Dialect dialect;
  BookSettings book;  // but for what follows
  std::optional<std::string> as_of;
  std::map<std::string, std::string> curve_files;  // by field
};

}  // namespace warpcalc::cli
