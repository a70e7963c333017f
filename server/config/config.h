#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>

namespace warpcalc::server {

// A host and a port, or else a Unix socket.
struct Address {
  std::string host;      // an IPv6 address keeps its brackets
  int port = 0;          // 0 takes any free port
  std::string path;      // a Unix socket's; empty for TCP
  uint32_t mode = 0600;  // the permissions of that file

  bool is_unix() const { return !path.empty(); }
  std::string ToString() const {
    return is_unix() ? "unix:" + path : host + ":" + std::to_string(port);
  }
  // Whether only this host can reach it.
  bool IsLoopback() const;
};

enum class LogFormat : uint8_t { kText, kJson };
enum class DeviceChoice : uint8_t { kAuto, kCpu, kCuda };

struct Config {
  Address listen{"127.0.0.1", 50051};
  Address http_listen{"127.0.0.1", 9464};
  DeviceChoice device = DeviceChoice::kAuto;
  int cuda_ordinal = 0;
  // Those left out depend on the device.
  std::optional<uint64_t> device_memory;
  std::optional<uint64_t> host_memory;
  std::optional<uint32_t> workers;
  std::optional<double> spin_seconds;
  // Paths; empty where there is none.
  std::string tls_cert;
  std::string tls_key;
  std::string tls_client_ca;
  std::string token_file;
  bool insecure = false;
  double drain_seconds = 5;
  double watchdog_seconds = 30;
  double max_connection_seconds = 0;  // 0 for no limit
  LogFormat log_format = LogFormat::kText;
  bool access_log = false;
  double slow_call_seconds = 1;
  bool hide_client_names = false;
};

// A flag that is left out is read from its variable, as WARPCALC_HOST_MEMORY for --host-memory.
// Returns the configuration, or the exit status if help, the version or an error has been printed.
std::variant<Config, int> ParseCommandLine(int argc, const char* const* argv);

}  // namespace warpcalc::server
