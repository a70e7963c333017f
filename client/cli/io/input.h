#pragma once

#include <cstdint>
#include <fstream>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "client/cli/args/command.h"
#include "client/cli/text/sheet/sheet.h"

namespace warpcalc::cli {

// A file of text, or standard input for "-".
class Input {
 public:
  // Notes go to the console.
  static absl::StatusOr<std::unique_ptr<Input>> Open(const std::string& path,
                                                     const Dialect& dialect, Console& console);

  Sheet& sheet() { return sheet_; }
  // How much has been read, from 0 to 1, unless it is a pipe.
  std::optional<double> share_read();

 private:
  Input(const std::string& path, const Dialect& dialect, Console& console);

  std::ifstream file_;
  std::istream& in_;
  uintmax_t size_ = 0;  // if it is known
  Sheet sheet_;
};

inline constexpr const char* kFileFlags = "Reading the file";

// Adds the flags that settle how any file is read.
void AddDialectFlags(Dialect& dialect, std::vector<Flag>& flags);
// Adds those for a file whose columns have fixed names.
void AddColumnFlags(Dialect& dialect, std::vector<Flag>& flags);
// Adds the one for a file that may hold integers.
void AddIntegerFlags(Dialect& dialect, std::vector<Flag>& flags);

}  // namespace warpcalc::cli
