// warpcalc: reads the command line, runs one command, and turns its outcome into an exit status.
#include <fcntl.h>
#include <unistd.h>

#include <clocale>
#include <cstdlib>
#include <exception>
#include <iostream>

#include "client/cli/args/parser.h"
#include "client/cli/commands/commands.h"
#include "client/cli/runner.h"
#include "client/cli/text/words.h"

namespace warpcalc::cli {
namespace {

enum ExitStatus : uint8_t { kAllWell = 0, kFailure = 1, kBadUsage = 2, kSomeRowsFailed = 3 };

// A file opened later would take a closed standard stream's place. These stand-ins fail when used.
void HoldClosedStreams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

Outcome Run(std::span<char* const> words) {
  CommonFlags flags;
  Program program{.summary =
                      "Prices options and their risk, estimates pi, scans arrays and computes with "
                      "big integers.",
                  .examples = {"warpcalc --local price book.csv --greeks",
                               "warpcalc --server gpu-host:50051 pi --samples 1e12",
                               "seq 5 | warpcalc scan - --op product",
                               "warpcalc bigint modexp 2 65537 1000000007"},
                  .flags = flags.Describe()};
  program.commands = CommandsOf(program);
  const absl::StatusOr<const Command*> command = Parse(program, words);
  WARPCALC_TRY(command.status());
  return *command == nullptr ? 0 : RunCommand(**command, flags);
}

ExitStatus Finish(const Outcome& outcome) {
  if (!outcome.ok()) {
    std::cerr << "warpcalc: " << Printable(std::string(outcome.status().message())) << '\n';
    return absl::IsInvalidArgument(outcome.status()) || absl::IsOutOfRange(outcome.status())
               ? kBadUsage
               : kFailure;
  }
  return *outcome == 0 ? kAllWell : kSomeRowsFailed;
}

}  // namespace
}  // namespace warpcalc::cli

int main(int argc, char** argv) try {
  warpcalc::cli::HoldClosedStreams();
  std::ios::sync_with_stdio(false);
  std::cin.tie(nullptr);
  setenv("GRPC_VERBOSITY", "ERROR", /*replace=*/0);  // gRPC would report each lost connection
  std::setlocale(LC_CTYPE, "C.UTF-8");               // for the widths of characters in tables
  return warpcalc::cli::Finish(warpcalc::cli::Run({argv + 1, argv + argc}));
} catch (const std::exception& error) {
  std::cerr << "warpcalc: " << warpcalc::cli::Printable(error.what()) << '\n';
  return warpcalc::cli::kFailure;
}
