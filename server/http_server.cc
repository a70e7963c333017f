#include "server/http_server.h"

#include <httplib.h>

namespace warpcalc::server {
namespace {

constexpr const char* kText = "text/plain; charset=utf-8";
constexpr const char* kStatusPage =
#include "status_page.inc"
    ;
constexpr int kServiceUnavailable = 503;

void AddRoutes(httplib::Server& server, const HttpServer::Sources& sources) {
  server.Get("/metrics", [sources](const httplib::Request&, httplib::Response& response) {
    response.set_content(sources.metrics(), "text/plain; version=0.0.4; charset=utf-8");
  });
  server.Get("/", [](const httplib::Request&, httplib::Response& response) {
    response.set_content(kStatusPage, "text/html; charset=utf-8");
  });
  server.Get("/info", [sources](const httplib::Request&, httplib::Response& response) {
    response.set_content(sources.info_json, "application/json");
  });
  server.Get("/livez", [](const httplib::Request&, httplib::Response& response) {
    response.set_content("ok\n", kText);
  });
  server.Get("/readyz", [sources](const httplib::Request&, httplib::Response& response) {
    const bool ready = sources.ready();
    if (!ready) response.status = kServiceUnavailable;
    response.set_content(ready ? "ok\n" : "not ready\n", kText);
  });
}

}  // namespace

HttpServer::HttpServer() : server_(std::make_unique<httplib::Server>()) {}

HttpServer::~HttpServer() { server_->stop(); }

absl::StatusOr<std::unique_ptr<HttpServer>> HttpServer::Start(const Address& address,
                                                              const Sources& sources) {
  std::unique_ptr<HttpServer> http(new HttpServer());
  httplib::Server& server = *http->server_;
  AddRoutes(server, sources);
  server.set_payload_max_length(1024);
  // An idle connection holds a thread, and holds up the shutdown.
  server.set_keep_alive_max_count(1);
  // The default also sets SO_REUSEPORT, which would let a second server share the port.
  server.set_socket_options([](int socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });

  const std::string host = address.host.starts_with('[')
                               ? address.host.substr(1, address.host.size() - 2)
                               : address.host;
  http->port_ = address.port == 0 ? server.bind_to_any_port(host) : address.port;
  if (http->port_ < 0 || (address.port != 0 && !server.bind_to_port(host, address.port))) {
    return absl::UnavailableError("--http-listen: cannot listen on " + address.ToString() +
                                  "; is the port taken?");
  }
  http->thread_ = std::jthread([&server] { server.listen_after_bind(); });
  while (!server.is_running()) std::this_thread::yield();  // before that, stop() would be ignored
  return http;
}

}  // namespace warpcalc::server
