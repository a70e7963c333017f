#pragma once

#include "client/cli/args/parser.h"

namespace warpcalc::cli {

// Prints a shell's completion script for the program as it is when the command runs.
Command CompletionCommand(const Program& program);

}  // namespace warpcalc::cli
