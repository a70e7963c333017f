#include "server/observe/http_server.h"

#include <sys/socket.h>

#include <array>
#include <list>

#include "gpu/core/clock.h"
#include "server/net/http_message.h"

namespace warpcalc::server {
namespace {

constexpr const char* kStatusPage =
#include "status_page.inc"
    ;

// Past this the oldest connection makes room, so that a new one is always heard.
constexpr size_t kMostConnections = 256;
constexpr size_t kMostAcceptedInARound = 64;
constexpr double kMostConnectionSeconds = 30;
constexpr int kPollMs = 1000;

// One connection, which is read, answered, and then read until the client closes it. Closing it
// sooner, with bytes unread, could reset it before the client has the response.
class Exchange {
 public:
  explicit Exchange(Socket socket) : socket_(std::move(socket)) {}

  pollfd Poll() const {
    return {.fd = socket_.get(),
            .events = static_cast<int16_t>(unsent_.empty() ? POLLIN : POLLOUT)};
  }
  bool is_over() const { return closed_ || Now() > opened_ + kMostConnectionSeconds; }

  void Advance(const PageSource& page_at) {
    if (unsent_.empty()) Receive(page_at);
    if (!unsent_.empty()) Send();
  }

 private:
  void Receive(const PageSource& page_at) {
    std::array<char, 4096> buffer{};
    const ssize_t count = recv(socket_.get(), buffer.data(), buffer.size(), 0);
    closed_ = count == 0 || (count < 0 && errno != EAGAIN);
    if (count <= 0 || answered_) return;
    received_.append(buffer.data(), count);
    unsent_ = RespondTo(received_, page_at).value_or("");
    answered_ = !unsent_.empty();
  }

  void Send() {
    const ssize_t count = send(socket_.get(), unsent_.data(), unsent_.size(), MSG_NOSIGNAL);
    closed_ = count < 0 && errno != EAGAIN;
    if (count > 0) unsent_ = unsent_.substr(count);
    if (unsent_.empty()) shutdown(socket_.get(), SHUT_WR);
  }

  Socket socket_;
  double opened_ = Now();
  std::string received_;
  std::string unsent_;
  bool answered_ = false;
  bool closed_ = false;
};

// `metrics` keeps one scrape for all the requests that were waiting together.
Page PageAt(std::string_view path, const HttpServer::Sources& sources, std::string& metrics) {
  if (path == "/metrics") {
    if (metrics.empty()) metrics = sources.metrics();
    return {.body = metrics, .type = "text/plain; version=0.0.4; charset=utf-8"};
  }
  if (path == "/") return {.body = kStatusPage, .type = "text/html; charset=utf-8"};
  if (path == "/info") return {.body = sources.info_json, .type = "application/json"};
  if (path == "/readyz" && !sources.ready()) return {"not ready\n", "503 Service Unavailable"};
  if (path == "/readyz" || path == "/livez") return {"ok\n"};
  return {"no such page\n", "404 Not Found"};
}

}  // namespace

HttpServer::HttpServer(Listener listener, Sources sources)
    : listener_(std::move(listener)),
      sources_(std::move(sources)),
      thread_([this](const std::stop_token& stop) { Serve(stop); }) {}

void HttpServer::Serve(const std::stop_token& stop) {
  const std::stop_callback wake(stop, [&] { listener_.Stop(); });
  std::list<Exchange> exchanges;  // oldest first
  while (!stop.stop_requested()) {
    std::vector<pollfd> polls = listener_.Polls();
    const size_t listening = polls.size();
    for (const Exchange& exchange : exchanges) polls.push_back(exchange.Poll());
    poll(polls.data(), polls.size(), exchanges.empty() ? -1 : kPollMs);

    std::string metrics;
    size_t next = listening;
    for (Exchange& exchange : exchanges) {
      if (polls[next++].revents != 0)
        exchange.Advance([&](std::string_view path) { return PageAt(path, sources_, metrics); });
    }
    exchanges.remove_if([](const Exchange& exchange) { return exchange.is_over(); });

    for (size_t i = 0; i < listening; ++i) {
      for (size_t accepted = 0; accepted < kMostAcceptedInARound; ++accepted) {
        std::optional<Socket> socket = Listener::Accept(polls[i]);
        if (!socket) break;
        if (exchanges.size() == kMostConnections) exchanges.pop_front();
        exchanges.emplace_back(*std::move(socket));
      }
    }
  }
}

}  // namespace warpcalc::server
