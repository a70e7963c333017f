// To add a command, write it in a file of its own, and declare and list it here.
#pragma once

#include "client/cli/args/parser.h"

namespace warpcalc::cli {

Command PriceCommand();
Command ImpliedVolCommand();
Command RiskCommand();
Command SimulateCommand();
Command PiCommand();
Command ScanCommand();
Command BigintCommand();
Command InfoCommand();
Command LoadCommand();
// Prints a shell's completion script for the program as it is when the command runs.
Command CompletionCommand(const Program& program);

// In the order of the help.
inline std::vector<Command> CommandsOf(const Program& program) {
  return {PriceCommand(),  ImpliedVolCommand(),
          RiskCommand(),   SimulateCommand(),
          PiCommand(),     ScanCommand(),
          BigintCommand(), InfoCommand(),
          LoadCommand(),   CompletionCommand(program)};
}

}  // namespace warpcalc::cli
