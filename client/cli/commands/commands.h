// To add a command, write it in a file of its own, declare it here and list it in main.cc.
#pragma once

#include "client/cli/args/command.h"

namespace warpcalc::cli {

Command PriceCommand();
Command ImpliedVolCommand();
Command PiCommand();
Command ScanCommand();
Command BigintCommand();
Command InfoCommand();
Command LoadCommand();

}  // namespace warpcalc::cli
