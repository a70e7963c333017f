#include "client/cli/runner.h"

#include <cstdlib>
#include <fstream>

#include "absl/strings/ascii.h"
#include "client/cli/io/console.h"
#include "client/cli/io/output.h"
#include "client/cli/process/local_server.h"
#include "client/cli/process/signals.h"
#include "client/cli/text/numbers.h"
#include "client/cli/text/sheet/formats.h"
#include "client/cli/text/words.h"
#include "warpcalc/client.h"

namespace warpcalc::cli {
namespace {

constexpr double kLongestTimeout = 2e6;

std::optional<std::string> Variable(const char* name) {
  const char* const value = std::getenv(name);
  if (value == nullptr || IsBlank(value)) return std::nullopt;
  return std::string(Trim(value));
}

absl::StatusOr<client::Options> OptionsOf(const CommonFlags& flags) {
  client::Options options;
  options.timeout_seconds = flags.timeout_seconds;
  if (flags.local) {
    if (flags.server || flags.tls ||
        !(flags.tls_ca + flags.tls_cert + flags.tls_key + flags.token_file).empty()) {
      return Invalid("--local starts its own server, so it takes no --server, TLS or token");
    }
    return options;
  }
  if (flags.device) return Invalid("--device is for --local");
  options.address = flags.server.value_or(Variable("WARPCALC_SERVER").value_or(options.address));
  options.tls = flags.tls;
  options.tls_ca = flags.tls_ca;
  options.tls_cert = flags.tls_cert;
  options.tls_key = flags.tls_key;
  options.token = Variable("WARPCALC_TOKEN").value_or("");
  if (flags.token_file.empty()) return options;
  std::ifstream file(flags.token_file);
  if (!(file >> options.token)) return Invalid("--token-file: cannot read %s", flags.token_file);
  if (std::string more; file >> more)
    return Invalid("--token-file: %s must hold one token alone, without its name",
                   flags.token_file);
  return options;
}

// That which a flag or the output's name asks for, if either does.
absl::StatusOr<std::optional<Format>> FormatOf(const Command& command, const CommonFlags& flags) {
  if (flags.json && flags.csv) return Invalid("give either --json or --csv");
  if (flags.json || flags.csv) return flags.json ? Format::kJson : Format::kCsv;
  const std::string extension =
      absl::AsciiStrToLower(std::filesystem::path(flags.output).extension().string());
  if (extension == ".json") return Format::kJson;
  if (!NamesOtherFormat(extension) || (extension == ".npy" && command.writes_npy))
    return std::nullopt;
  return Invalid(
      "-o: %s cannot write a %s file; name a .csv or .json file, or give --csv to write "
      "CSV under this name",
      command.name, extension);
}

}  // namespace

std::vector<Flag> CommonFlags::Describe() {
  const auto take_timeout = [this](const std::string& text) {
    const double seconds = ParseNumber<double>(text).value_or(0);
    timeout_seconds = seconds;
    return seconds > 0 && seconds <= kLongestTimeout ? "" : "seconds, above 0 and up to 2e6";
  };
  Flag choose_device = Text("--device", "auto|cpu|cuda[:N]", "What --local computes on", device);
  choose_device.choices = {"auto", "cpu", "cuda"};
  std::vector<Flag> flags;
  AddGroup("Server",
           {Text("--server", "HOST:PORT",
                 "The server, unix:PATH for its socket, or several with commas between them "
                 "(default: $WARPCALC_SERVER, or " +
                     client::Options().address + ")",
                 server),
            Switch("--local", "Start a private server for this one command", local),
            choose_device,
            {"--timeout", "SECONDS", "Give up if the whole command takes longer", take_timeout},
            Switch("--tls", "Use TLS, with the system's authorities", tls),
            Text("--tls-ca", "FILE", "Use TLS, with these authorities", tls_ca),
            Text("--tls-cert", "FILE", "A certificate for mutual TLS", tls_cert),
            Text("--tls-key", "FILE", "Its private key", tls_key),
            Text("--token-file", "FILE", "A file with a bearer token (default: $WARPCALC_TOKEN)",
                 token_file)},
           flags);
  AddGroup(
      "Output",
      {Text("-o,--output", "FILE", "Write to a file, which only complete results replace", output),
       Switch("--json", "Print JSON", json), Switch("--csv", "Print CSV even on a terminal", csv)},
      flags);
  return flags;
}

Outcome RunCommand(const Command& command, const CommonFlags& flags) {
  const absl::StatusOr<std::optional<Format>> format = FormatOf(command, flags);
  WARPCALC_TRY(format.status());
  absl::StatusOr<client::Options> options = OptionsOf(flags);
  WARPCALC_TRY(options.status());

  HoldSignals();
  Console console;
  Output output(console);
  Output second_output(console);
  LocalServer server;
  // The client's own deadline cannot end a wait for standard input, or for a full pipe.
  const Watcher watcher(flags.timeout_seconds, [&] {
    output.Abandon();
    second_output.Abandon();
    console.Abandon();
    server.Stop();
  });
  WARPCALC_TRY(output.Open(flags.output, *format));
  if (flags.local && command.needs_server) {
    const absl::StatusOr<std::string> address = server.Start(flags.device.value_or("auto"));
    WARPCALC_TRY(address.status());
    options->address = *address;
  }
  const client::Client client(*options);
  Outcome outcome = command.run({client, *options, output, second_output, console});
  if (flags.timeout_seconds && absl::IsDeadlineExceeded(outcome.status())) {
    const std::string id = client::RequestIdOf(outcome.status());
    return absl::DeadlineExceededError(kTimedOut + (id.empty() ? "" : " [request id " + id + "]"));
  }
  WARPCALC_TRY(outcome.status());
  WARPCALC_TRY(second_output.Commit());
  WARPCALC_TRY(output.Commit());
  if (*outcome > 0) {
    console.Say(absl::StrFormat("warpcalc: %d %s failed; %s", *outcome,
                                *outcome == 1 ? "row" : "rows", command.if_rows_fail));
  }
  return outcome;
}

}  // namespace warpcalc::cli
