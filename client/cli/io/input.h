#pragma once

#include <cstdint>
#include <fstream>
#include <memory>
#include <optional>
#include <string>

#include "client/cli/io/console.h"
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

}  // namespace warpcalc::cli
