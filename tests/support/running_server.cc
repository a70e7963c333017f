#include "tests/support/running_server.h"

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <thread>

namespace warpcalc::testing {
namespace {

std::vector<std::string> Command(const std::string& program,
                                 const std::vector<std::string>& flags) {
  const char* const folder = std::getenv("WARPCALC_SERVER_DIR");
  std::vector<std::string> command = {
      folder != nullptr && program == "warpcalcd" ? folder + ("/" + program) : program,
      "--http-listen", "127.0.0.1:0"};
  if (std::ranges::count(flags, "--listen") == 0)
    command.insert(command.end(), {"--listen", "127.0.0.1:0"});
  command.insert(command.end(), flags.begin(), flags.end());
  return command;
}

// The rest of the word that starts with `key`.
std::string After(const std::string& text, const std::string& key) {
  const size_t at = text.find(key);
  if (at == std::string::npos) return "";
  const size_t start = at + key.size();
  return text.substr(start, text.find_first_of(" \n\"", start) - start);
}

// In a log of either format.
std::string Field(const std::string& log, const std::string& key) {
  return After(log, " " + key + "=") + After(log, '"' + key + "\":\"");
}

}  // namespace

bool Eventually(const std::function<bool()>& condition) {
  for (int tries = 0; tries < 12'000; ++tries) {
    if (condition()) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return false;
}

int Connect(int port) {
  const int connection = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (connection < 0) return -1;
  const sockaddr_in address{
      .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  if (connect(connection, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0)
    return connection;
  close(connection);
  return -1;
}

RunningServer::RunningServer(const std::vector<std::string>& flags, const std::string& program)
    : process_(Command(program, flags)) {
  Eventually([&] { return process_.HasExited() || !Field(process_.err(), "workers").empty(); });
  address_ = Field(process_.err(), "grpc");
  if (const std::string port = After(Field(process_.err(), "http"), ":"); !port.empty())
    http_port_ = std::stoi(port);
}

std::string RunningServer::Get(const std::string& path) const {
  return Send("GET " + path + " HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n");
}

std::string RunningServer::Send(const std::string& request) const {
  const int connection = Connect(http_port_);
  if (connection < 0) return "";
  std::string response;
  if (send(connection, request.data(), request.size(), MSG_NOSIGNAL) > 0) {
    char buffer[4096];
    for (ssize_t got = 0; (got = read(connection, buffer, sizeof buffer)) > 0;)
      response.append(buffer, got);
  }
  close(connection);
  return response;
}

double RunningServer::Metric(const std::string& series) const {
  const std::string value = After(Get("/metrics"), "\n" + series + " ");
  return value.empty() ? NAN : std::stod(value);
}

double RunningServer::MetricSum(const std::string& name) const {
  const std::string text = Get("/metrics");
  double sum = 0;
  for (size_t at = 0; (at = text.find("\n" + name + "{", at + 1)) != std::string::npos;)
    sum += std::stod(text.substr(text.find("} ", at) + 2, 32));
  return sum;
}

bool RunningServer::MetricBecomes(const std::string& series, double value) const {
  return Eventually([&] { return Metric(series) == value; });
}

bool RunningServer::Logs(const std::string& text, size_t times) const {
  return Eventually([&] {
    const std::string log = process_.err();
    size_t found = 0;
    for (size_t at = 0; (at = log.find(text, at)) != std::string::npos; ++at) ++found;
    return found >= times;
  });
}

}  // namespace warpcalc::testing
