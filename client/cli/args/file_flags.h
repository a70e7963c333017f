#pragma once

#include <vector>

#include "client/cli/args/command.h"
#include "client/cli/text/sheet/dialect.h"

namespace warpcalc::cli {

inline constexpr const char* kFileFlags = "Reading the file";

// Adds the flags that settle how any file is read.
void AddDialectFlags(Dialect& dialect, std::vector<Flag>& flags);
// Adds those for a file whose columns have fixed names.
void AddColumnFlags(Dialect& dialect, std::vector<Flag>& flags);
// Adds the one for a file that may hold integers.
void AddIntegerFlags(Dialect& dialect, std::vector<Flag>& flags);

}  // namespace warpcalc::cli
