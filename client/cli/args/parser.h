#pragma once

#include <span>
#include <string>
#include <vector>

#include "client/cli/args/command.h"

namespace warpcalc::cli {

struct Program {
  std::string summary;
  std::vector<std::string> examples;
  std::vector<Flag> flags;  // which may come before or after a command's name
  std::vector<Command> commands;
};

// Hands each flag its text, and returns the command that was named. That is null if help or the
// version was asked for, which has then been printed.
absl::StatusOr<const Command*> Parse(const Program& program, std::span<char* const> words);

}  // namespace warpcalc::cli
