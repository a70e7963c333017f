#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>

namespace warpcalc::server {

struct Address {
  std::string host;  // an IPv6 address keeps its brackets
  int port = 0;      // 0 takes any free port

  std::string ToString() const { return host + ":" + std::to_string(port); }
  bool IsLoopback() const {
    return host.starts_with("127.") || host == "localhost" || host == "[::1]";
  }
};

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
};

// The configuration, or the exit status if help, the version or an error has been printed.
std::variant<Config, int> ParseCommandLine(int argc, const char* const* argv);

}  // namespace warpcalc::server
