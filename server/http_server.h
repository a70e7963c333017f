#pragma once

#include <functional>
#include <memory>
#include <string>
#include <thread>

#include "absl/status/statusor.h"
#include "server/config.h"

namespace httplib {
class Server;
}

namespace warpcalc::server {

// Serves /metrics, /livez and /readyz until destroyed.
class HttpServer {
 public:
  // Called on the server's own threads.
  struct Sources {
    std::function<std::string()> metrics;
    std::function<bool()> ready;
    std::string info_json;
  };

  static absl::StatusOr<std::unique_ptr<HttpServer>> Start(const Address& address,
                                                           const Sources& sources);
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  ~HttpServer();

  int port() const { return port_; }

 private:
  HttpServer();

  std::unique_ptr<httplib::Server> server_;
  int port_ = 0;
  std::jthread thread_;
};

}  // namespace warpcalc::server
