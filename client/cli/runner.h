// What surrounds every command: its server, its output and its end.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "client/cli/args/command.h"

namespace warpcalc::cli {

struct CommonFlags {
  std::optional<std::string> server;
  bool local = false;
  std::optional<std::string> device;
  std::optional<double> timeout_seconds;
  bool tls = false;
  std::string tls_ca;
  std::string tls_cert;
  std::string tls_key;
  std::string token_file;
  std::string output;
  bool json = false;
  bool csv = false;

  std::vector<Flag> Describe();
};

// Call it before any thread is started. Unless the command succeeds, an output file is left as it
// was.
Outcome RunCommand(const Command& command, const CommonFlags& flags);

}  // namespace warpcalc::cli
