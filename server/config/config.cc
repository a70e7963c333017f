#include "server/config/config.h"

#include <arpa/inet.h>

#include <CLI/CLI.hpp>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "gpu/core/sizes.h"
#include "transport/unix_address.h"

namespace warpcalc::server {
namespace {

constexpr int kBadUsage = 2;
constexpr uint32_t kMostWorkers = 256;

void ParseHostAndPort(const std::string& flag, const std::string& text, Address& address) {
  const size_t colon = text.rfind(':');
  if (colon == 0 || colon == std::string::npos || transport::IsUnix(text) ||
      !absl::SimpleAtoi(text.substr(colon + 1), &address.port) || address.port < 0 ||
      address.port > UINT16_MAX) {
    throw CLI::ValidationError(flag, "got " + text + ", expected HOST:PORT");
  }
  address.host = text.substr(0, colon);
}

void ParseListen(const std::string& text, Address& address) {
  if (!transport::IsUnix(text)) {
    ParseHostAndPort("--listen", text, address);
    return;
  }
  const absl::StatusOr<std::string> path = transport::SocketPathOf(text);
  if (!path.ok()) throw CLI::ValidationError("--listen", std::string(path.status().message()));
  address.path = *path;
}

uint32_t ParseMode(const std::string& text) {
  constexpr int kOctal = 8;
  const std::string digits = text.size() == 4 && text[0] == '0' ? text.substr(1) : text;
  if (digits.size() != 3 || digits.find_first_not_of("01234567") != std::string::npos)
    throw CLI::ValidationError("--socket-mode", "got " + text + ", expected octal, such as 660");
  return static_cast<uint32_t>(std::stoul(digits, nullptr, kOctal));
}

void AddAddresses(CLI::App& app, Config& config) {
  app.add_option_function<std::string>(
         "--listen", [&](const std::string& text) { ParseListen(text, config.listen); },
         "Where to serve gRPC; port 0 takes any free port")
      ->type_name("HOST:PORT|unix:PATH")
      ->default_str(config.listen.ToString());
  app.add_option_function<std::string>(
         "--socket-mode", [&](const std::string& text) { config.listen.mode = ParseMode(text); },
         "Who may open a unix: socket; 600 is its owner, and 660 its group too")
      ->type_name("OCTAL")
      ->default_str("600");
  app.add_option_function<std::string>(
         "--http-listen",
         [&](const std::string& text) {
           ParseHostAndPort("--http-listen", text, config.http_listen);
         },
         "Where to serve /metrics, /livez, /readyz and the status page")
      ->type_name("HOST:PORT")
      ->default_str(config.http_listen.ToString());
}

// "1.5GiB", "2 GB" or "4Gi", in bytes; NaN for anything else.
double BytesIn(const std::string& text) {
  const size_t end = std::min(text.find_first_not_of("0123456789."), text.size());
  std::string unit = absl::AsciiStrToLower(absl::StripAsciiWhitespace(text.substr(end)));
  if (unit.ends_with('b')) unit.pop_back();
  double number = 0;
  if (!absl::SimpleAtod(text.substr(0, end), &number)) return NAN;
  if (unit.empty()) return number;
  const size_t prefix = std::string_view("kmgtp").find(unit[0]);
  const std::string rest = unit.substr(1);
  if (prefix == std::string_view::npos || !(rest.empty() || rest == "i")) return NAN;
  return number * std::pow(rest.empty() ? 1000 : 1024, prefix + 1);
}

void AddSize(CLI::App& app, const std::string& flag, std::optional<uint64_t>& size,
             uint64_t least_mib, const std::string& help) {
  const auto take = [flag, &size, least_mib](const std::string& text) {
    const double mib = BytesIn(text) / kMiB;
    if (!(mib >= static_cast<double>(least_mib) && mib <= kGiB)) {
      throw CLI::ValidationError(
          flag, "got " + text + ", expected " + std::to_string(least_mib) + "MiB to 1PiB");
    }
    size = static_cast<uint64_t>(mib * kMiB);
  };
  app.add_option_function<std::string>(flag, take, help)->type_name("SIZE");
}

void ParseDevice(const std::string& text, Config& config) {
  const std::string numbered = "cuda:";
  if (text == "auto" || text == "cpu") {
    config.device = text == "cpu" ? DeviceChoice::kCpu : DeviceChoice::kAuto;
  } else if (text == "cuda" ||
             (text.starts_with(numbered) &&
              absl::SimpleAtoi(text.substr(numbered.size()), &config.cuda_ordinal) &&
              config.cuda_ordinal >= 0)) {
    config.device = DeviceChoice::kCuda;
  } else {
    throw CLI::ValidationError("--device", "got " + text + ", expected auto, cpu, cuda or cuda:N");
  }
}

double ParseSeconds(const std::string& flag, const std::string& text, int least, int most) {
  double seconds = 0;
  if (!absl::SimpleAtod(text, &seconds) || !(seconds >= least && seconds <= most)) {
    throw CLI::ValidationError(flag, "got " + text + ", expected " + std::to_string(least) +
                                         " to " + std::to_string(most));
  }
  return seconds;
}

// An unset shell variable must not turn a safeguard off.
void AddFile(CLI::App& app, const std::string& flag, std::string& path, const std::string& help) {
  const auto take = [flag, &path](const std::string& text) {
    if (text.empty()) throw CLI::ValidationError(flag, "got nothing, expected a file");
    path = text;
  };
  app.add_option_function<std::string>(flag, take, help)->type_name("FILE");
}

void AddSeconds(CLI::App& app, const std::string& flag, double& seconds, int least,
                const std::string& help) {
  const auto take = [flag, &seconds, least](const std::string& text) {
    seconds = ParseSeconds(flag, text, least, 86400);
  };
  app.add_option_function<std::string>(flag, take, help)
      ->type_name("S")
      ->default_str(std::to_string(static_cast<int>(seconds)));
}

void AddOperatingFlags(CLI::App& app, Config& config) {
  AddFile(app, "--tls-cert", config.tls_cert, "The server's certificate chain, in PEM");
  AddFile(app, "--tls-key", config.tls_key, "Its private key");
  AddFile(app, "--tls-client-ca", config.tls_client_ca,
          "Require client certificates from these authorities");
  AddFile(app, "--token-file", config.token_file,
          "Require bearer tokens: a name and a token on each line");
  app.add_flag("--insecure", config.insecure,
               "Allow listening beyond loopback without TLS and authentication");
  AddSeconds(app, "--drain-seconds", config.drain_seconds, 0,
             "How long open calls get after SIGTERM");
  AddSeconds(app, "--watchdog-seconds", config.watchdog_seconds, 1,
             "Exit if one step of work takes this long");
  AddSeconds(app, "--max-connection-seconds", config.max_connection_seconds, 0,
             "Have clients connect afresh this often, so that they find new replicas; 0 for never");
  app.add_option_function<std::string>(
         "--log-format",
         [&](const std::string& name) {
           config.log_format = name == "json" ? LogFormat::kJson : LogFormat::kText;
         },
         "How to write the log")
      ->check(CLI::IsMember({"text", "json"}))
      ->default_str("text");
  app.add_flag("--access-log", config.access_log, "Log every call, not only failed and slow ones");
  AddSeconds(app, "--slow-call-seconds", config.slow_call_seconds, 0,
             "Log calls that take this long");
  app.add_flag("--hide-client-names", config.hide_client_names,
               "Count all clients as one in the metrics and on the status page");
  app.footer("Each flag also has a variable, such as WARPCALC_HOST_MEMORY. The flag overrides it.");
}

// CLI11's own reading of variables passes over a bad value in silence.
void ReadVariables(CLI::App& app) {
  for (CLI::Option* option : app.get_options()) {
    if (option->count() > 0 || option == app.get_help_ptr() || option == app.get_version_ptr())
      continue;
    const std::string name = "WARPCALC_" + absl::AsciiStrToUpper(absl::StrReplaceAll(
                                               option->get_lnames().at(0), {{"-", "_"}}));
    const char* const value = std::getenv(name.c_str());
    if (value == nullptr) continue;
    try {
      option->add_result(value)->run_callback();
    } catch (const CLI::ParseError& error) {
      throw CLI::ValidationError(name, error.what());
    }
  }
}

}  // namespace

bool Address::IsLoopback() const {
  if (is_unix()) return true;
  in_addr address{};
  if (inet_pton(AF_INET, host.c_str(), &address) == 1) return ntohl(address.s_addr) >> 24 == 127;
  return host == "localhost" || host == "[::1]";
}

std::variant<Config, int> ParseCommandLine(int argc, const char* const* argv) {
  Config config;
  CLI::App app("Shares a GPU over gRPC for option pricing, pi, scans and big integers.",
               "warpcalcd");
  app.set_version_flag("--version", WARPCALC_VERSION);
  AddAddresses(app, config);
  app.add_option_function<std::string>(
         "--device", [&](const std::string& text) { ParseDevice(text, config); },
         "auto takes the first GPU, or the CPU if there is none; cuda insists on a GPU")
      ->type_name("auto|cpu|cuda[:N]")
      ->default_str("auto");
  AddSize(app, "--device-memory", config.device_memory, 1,
          "The device memory pool, such as 64MiB (default: half of what is free, at most 8GiB)");
  AddSize(app, "--host-memory", config.host_memory, 64,
          "Host memory above that of an idle server (default: half of the machine's or the "
          "container's, at most 4GiB)");
  app.add_option_function<uint32_t>(
         "--workers", [&](uint32_t count) { config.workers = count; },
         "Streams that run at once (default: 6 on a GPU, one for each core on the CPU)")
      ->check(CLI::Range(1U, kMostWorkers))
      ->type_name("N");
  app.add_option_function<std::string>(
         "--spin-seconds",
         [&](const std::string& text) {
           config.spin_seconds = ParseSeconds("--spin-seconds", text, 0, 1);
         },
         "How long a worker stays awake for the next of a run of tiny calls (default: 0.002 with a "
         "GPU and the use of four cores or more, and otherwise 0)")
      ->type_name("S");
  AddOperatingFlags(app, config);
  try {
    app.parse(argc, argv);
    ReadVariables(app);
    // Whoever gives a mode counts on it to keep others out.
    if (app.count("--socket-mode") > 0 && !config.listen.is_unix())
      throw CLI::ValidationError("--socket-mode", "it is for --listen unix:PATH");
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kBadUsage;
  }
  return config;
}

}  // namespace warpcalc::server
