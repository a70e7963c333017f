#pragma once

#include <string>
#include <thread>
#include <vector>

namespace warpcalc::testing {

// Four heavy clients, which open 200 scan streams on 100 connections, send messages of 2 MiB for as
// long as the server takes them, and never read. Destroying it cancels the streams.
class UnreadStreams {
 public:
  static constexpr int kConnections = 100;

  // What the server's --token-file must hold: the heavy clients' tokens and the light one's.
  static std::string TokenFile();
  static std::string LightToken();

  explicit UnreadStreams(const std::string& address);

 private:
  std::vector<std::jthread> writers_;
};

}  // namespace warpcalc::testing
