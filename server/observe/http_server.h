#pragma once

#include <functional>
#include <string>
#include <thread>

#include "server/net/socket.h"

namespace warpcalc::server {

// Serves the metrics, the probes and the status page until destroyed. Its one thread never waits
// for a client, so silent and slow ones hold up neither a probe nor the shutdown.
class HttpServer {
 public:
  // Called on the server's own thread.
  struct Sources {
    std::function<std::string()> metrics;
    std::function<bool()> ready;
    std::string info_json;
  };

  HttpServer(Listener listener, Sources sources);

  int port() const { return listener_.port(); }

 private:
  void Serve(const std::stop_token& stop);

  Listener listener_;
  Sources sources_;
  std::jthread thread_;  // last, so that it is joined first
};

}  // namespace warpcalc::server
