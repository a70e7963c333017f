// warpcalc: reads the command line, runs one command, and turns its outcome into an exit status.
#include <CLI/CLI.hpp>
#include <iostream>
#include <span>

#include "client/cli/commands.h"
#include "client/cli/files.h"
#include "client/cli/numbers.h"

namespace warpcalc::cli {
namespace {

enum ExitStatus : uint8_t { kAllWell = 0, kFailure = 1, kBadUsage = 2, kSomeRowsFailed = 3 };

// The first choice is the default.
template <class T>
void AddChoice(CLI::App& app, const std::string& flag, T& value,
               const std::vector<std::pair<std::string, T>>& choices, const std::string& help) {
  std::string names;
  for (const auto& choice : choices) names += (names.empty() ? "" : "|") + choice.first;
  const auto take = [=, &value](const std::string& name) {
    const auto found = std::ranges::find(choices, name, &std::pair<std::string, T>::first);
    if (found == choices.end())
      throw CLI::ValidationError(flag, "got " + name + ", expected " + names);
    value = found->second;
  };
  app.add_option_function<std::string>(flag, take, help)
      ->type_name(names)
      ->default_str(choices[0].first);
}

// CLI11's own conversion would read 010 as eight.
template <class Integer, class Target>
CLI::Option* AddCount(CLI::App& app, const std::string& flag, Target& value,
                      const std::string& help) {
  const auto take = [flag, &value](const std::string& text) {
    constexpr Integer kMost = std::numeric_limits<Integer>::max();
    const std::optional<uint64_t> count = ParseCount(text);
    if (!count || *count > kMost) {
      throw CLI::ValidationError(
          flag, "got " + text + ", expected a whole number up to " + std::to_string(kMost));
    }
    value = static_cast<Integer>(*count);
  };
  return app.add_option_function<std::string>(flag, take, help)->type_name("N");
}

// CLI11's own conversion would take an empty value for none.
void AddText(CLI::App& app, const std::string& flag, const std::string& type,
             const std::string& help, const std::function<void(const std::string&)>& take) {
  app.add_option_function<std::string>(flag, take, help)->type_name(type);
}

void AddText(CLI::App& app, const std::string& flag, const std::string& type,
             const std::string& help, std::optional<std::string>& value) {
  AddText(app, flag, type, help, [&value](const std::string& text) { value = text; });
}

void AddFlags(CLI::App& app, PriceFlags& flags) {
  app.add_option("FILE", flags.file,
                 "CSV with style,type,spot,strike,rate,dividend_yield,volatility,expiry_years; - "
                 "for standard input")
      ->required();
  AddChoice(app, "--method", flags.method,
            {{"auto", v1::PRICING_METHOD_UNSPECIFIED},
             {"crr", v1::PRICING_METHOD_CRR},
             {"lr", v1::PRICING_METHOD_LR},
             {"smooth", v1::PRICING_METHOD_SMOOTH}},
            "auto picks an accurate method for each row; the others are trees");
  AddCount<uint32_t>(app, "--steps", flags.steps,
                     "A tree's steps, 1 to 65536; without --method it means crr")
      ->default_str("2048");
  app.add_flag("--greeks", flags.greeks,
               "Also give delta, gamma, theta (a year), vega and rho (for 1.00)");
}

void AddFlags(CLI::App& app, ImpliedVolFlags& flags) {
  app.add_option("FILE", flags.file, "CSV as for price, with price in place of volatility")
      ->required();
}

void AddFlags(CLI::App& app, PiFlags& flags) {
  AddCount<uint64_t>(app, "--samples", flags.samples,
                     "How many points to draw; with --target-error, the most")
      ->default_str("1e9");
  AddChoice(app, "--method", flags.method,
            {{"plain", v1::PI_METHOD_PLAIN}, {"sobol", v1::PI_METHOD_SOBOL}},
            "sobol needs far fewer points");
  AddText(app, "--target-error", "E", "Stop once the 95% half-width is at most this",
          [&flags](const std::string& text) {
            flags.target_error = ParseNumber<double>(text);
            if (!flags.target_error)
              throw CLI::ValidationError("--target-error", "got " + text + ", expected a number");
          });
  AddCount<uint64_t>(app, "--seed", flags.seed,
                     "The generator's key; drawn by the server if left out");
  AddCount<uint64_t>(app, "--first-sample", flags.first_sample,
                     "Where in the seed's sequence to start");
  app.add_flag("--json", flags.json, "Print JSON");
}

void AddFlags(CLI::App& app, ScanFlags& flags) {
  app.add_option("FILE", flags.file,
                 "One number a line, CSV with --column, or a .npy file; - for standard input")
      ->required();
  AddChoice(app, "--op", flags.op,
            {{"sum", v1::SCAN_OP_SUM},
             {"min", v1::SCAN_OP_MIN},
             {"max", v1::SCAN_OP_MAX},
             {"product", v1::SCAN_OP_PRODUCT},
             {"and", v1::SCAN_OP_AND},
             {"or", v1::SCAN_OP_OR},
             {"xor", v1::SCAN_OP_XOR},
             {"logsumexp", v1::SCAN_OP_LOGSUMEXP},
             {"linear", v1::SCAN_OP_LINEAR}},
            "What to accumulate");
  AddChoice(app, "--dtype", flags.dtype,
            {{"f64", v1::DATA_TYPE_F64},
             {"f32", v1::DATA_TYPE_F32},
             {"i32", v1::DATA_TYPE_I32},
             {"i64", v1::DATA_TYPE_I64},
             {"u32", v1::DATA_TYPE_U32},
             {"u64", v1::DATA_TYPE_U64}},
            "The type of items and results; a .npy file has its own");
  app.add_flag("--exclusive", flags.exclusive, "Leave each item out of its own result");
  app.add_flag("--reverse", flags.reverse, "Scan from the last item to the first");
  app.add_flag("--wrap", flags.wrap, "Let integers wrap instead of failing");
  app.add_flag("--widen", flags.widen, "Give 64-bit results for 32-bit items");
  AddText(app, "--initial", "X", "The value that each segment starts from", flags.initial);
  AddText(app, "--coefficient", "A|NAME",
          "For linear: x[i] = A * x[i-1] + item[i]; a number or a column", flags.coefficient);
  AddText(app, "--column", "NAME", "Read CSV, scan this column and append the results",
          flags.column);
  AddText(app, "--by", "NAME", "Start afresh wherever this column's value changes", flags.by);
  AddCount<uint64_t>(app, "--row-length", flags.row_length, "Start afresh every so many items");
}

void AddFlags(CLI::App& app, BigintFlags& flags) {
  app.add_option("OPERATION", flags.words,
                 "add|sub|mul|divmod|gcd A B, modmul|modexp A B M, modinv A M, isprime A, or "
                 "sum|product A...; each is decimal, 0x hex, or @FILE");
  app.add_option("--file", flags.file,
                 "CSV with op,a,b,m, or for sum and product with a; - for standard input")
      ->type_name("FILE");
  AddText(app, "--modulus", "M", "For sum and product", flags.modulus);
  app.add_flag("--floor", flags.floor, "Round quotients down, not towards zero");
  app.add_flag("--hex", flags.hex, "Print hex, which is quicker and has no limit of its own");
}

void AddFlags(CLI::App& app, InfoFlags& flags) { app.add_flag("--json", flags.json, "Print JSON"); }

void AddAccessFlags(CLI::App& app, client::Options& options) {
  app.add_flag("--tls", options.tls, "Use TLS, with the system's authorities");
  app.add_option("--tls-ca", options.tls_ca, "Use TLS, with these authorities")->type_name("FILE");
  app.add_option("--tls-cert", options.tls_cert, "A certificate for mutual TLS")->type_name("FILE");
  app.add_option("--tls-key", options.tls_key, "Its private key")->type_name("FILE");
  AddText(app, "--token-file", "FILE", "A file with a bearer token",
          [&options](const std::string& path) {
            if (!(std::ifstream(path) >> options.token))
              throw CLI::ValidationError("--token-file", "cannot read " + path);
          });
}

using Command =
    std::function<Outcome(const client::Client&, const std::string& output_path, std::ostream&)>;

// Sets `chosen` if the command line names this command.
template <class Flags>
void AddCommand(CLI::App& app, const std::string& name, const std::string& help, Command& chosen) {
  const auto flags = std::make_shared<Flags>();
  CLI::App& command = *app.add_subcommand(name, help);
  AddFlags(command, *flags);
  command.callback([flags, &chosen] {
    chosen = [flags](const client::Client& client, [[maybe_unused]] const std::string& output_path,
                     std::ostream& out) {
      if constexpr (requires { flags->output; }) flags->output = output_path;
      return Run(client, *flags, out);
    };
  });
}

Outcome RunCommand(const Command& command, const client::Options& options,
                   const std::string& output_path) {
  Output output;
  if (absl::Status status = output.Open(output_path); !status.ok()) return status;
  Outcome outcome = command(client::Client(options), output_path, output.stream());
  if (!outcome.ok()) return outcome;
  if (absl::Status status = output.Commit(); !status.ok()) return status;
  return outcome;
}

int Main(int argc, char** argv) {
  client::Options options;
  std::string output_path;
  Command command;
  CLI::App app(
      "Prices options, estimates pi, scans arrays and computes with big integers on a warpcalcd.",
      "warpcalc");
  app.set_version_flag("--version", WARPCALC_VERSION);
  app.add_option("--server", options.address, "The server's address")
      ->type_name("HOST:PORT")
      ->capture_default_str();
  AddAccessFlags(app, options);
  app.add_option("-o,--output", output_path, "Write the results to a file")->type_name("FILE");
  app.require_subcommand(1)->fallthrough();
  AddCommand<PriceFlags>(app, "price", "Price a CSV file of options", command);
  AddCommand<ImpliedVolFlags>(app, "implied-vol",
                              "Find the volatilities of a CSV file of quoted options", command);
  AddCommand<PiFlags>(app, "pi", "Estimate pi from random points", command);
  AddCommand<ScanFlags>(app, "scan", "Compute running sums, products, extremes and the like",
                        command);
  AddCommand<BigintFlags>(app, "bigint", "Compute with big integers", command);
  AddCommand<InfoFlags>(app, "info", "Show the server's device and limits", command);
  try {
    app.parse(argc, argv);
    // CLI11 has read these as lists.
    for (const std::string_view word : std::span(argv, argc)) {
      if (word.starts_with('[') && word.ends_with(']') && app.got_subcommand("bigint"))
        throw CLI::ValidationError(std::string(word), "not an integer");
    }
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kAllWell : kBadUsage;
  }

  const Outcome outcome = RunCommand(command, options, output_path);
  if (!outcome.ok()) {
    std::cerr << "warpcalc: " << outcome.status().message() << '\n';
    return absl::IsInvalidArgument(outcome.status()) || absl::IsOutOfRange(outcome.status())
               ? kBadUsage
               : kFailure;
  }
  if (*outcome == 0) return kAllWell;
  std::cerr << "warpcalc: " << *outcome << (*outcome == 1 ? " row" : " rows")
            << " failed; see the status column\n";
  return kSomeRowsFailed;
}

}  // namespace
}  // namespace warpcalc::cli

int main(int argc, char** argv) try {
  // One thread reads while another writes, so reading must not flush the output.
  std::ios::sync_with_stdio(false);
  std::cin.tie(nullptr);
  return warpcalc::cli::Main(argc, argv);
} catch (const std::exception& error) {
  std::cerr << "warpcalc: " << error.what() << '\n';
  return warpcalc::cli::kFailure;
}
