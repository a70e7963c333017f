#include "tests/server/running_server.h"

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cmath>
#include <thread>

namespace warpcalc::testing {
namespace {

std::vector<std::string> Command(const std::vector<std::string>& flags) {
  std::vector<std::string> command = {"warpcalcd", "--listen", "127.0.0.1:0", "--http-listen",
                                      "127.0.0.1:0"};
  command.insert(command.end(), flags.begin(), flags.end());
  return command;
}

bool Eventually(const std::function<bool()>& condition) {
  for (int tries = 0; tries < 12'000; ++tries) {
    if (condition()) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return false;
}

// The rest of the word that starts with `key`.
std::string After(const std::string& text, const std::string& key) {
  const size_t at = text.find(key);
  if (at == std::string::npos) return "";
  const size_t start = at + key.size();
  return text.substr(start, text.find_first_of(" \n", start) - start);
}

}  // namespace

RunningServer::RunningServer(const std::vector<std::string>& flags) : process_(Command(flags)) {
  Eventually([&] { return process_.HasExited() || !After(process_.err(), "workers=").empty(); });
  address_ = After(process_.err(), "grpc=");
  if (started()) http_port_ = std::stoi(After(process_.err(), "http=127.0.0.1:"));
}

std::string RunningServer::Get(const std::string& path) const {
  const int connection = socket(AF_INET, SOCK_STREAM, 0);
  if (connection < 0) return "";
  const sockaddr_in address{
      .sin_family = AF_INET, .sin_port = htons(http_port_), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  const std::string request =
      "GET " + path + " HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n";
  std::string response;
  if (connect(connection, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 &&
      send(connection, request.data(), request.size(), MSG_NOSIGNAL) > 0) {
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

bool RunningServer::MetricBecomes(const std::string& series, double value) const {
  return Eventually([&] { return Metric(series) == value; });
}

void ServerTest::Restart(std::vector<std::string> flags) {
  Stop();
  flags.insert(flags.end(), {"--device", GetParam()});
  server_ = std::make_unique<RunningServer>(flags);
  if (server_->started()) return;
  const std::string log = std::exchange(server_, nullptr)->process().err();
  if (log.find("no usable GPU") != std::string::npos) SKIP_WITHOUT_GPU(log);
  FAIL() << log;
}

void ServerTest::Stop() {
  if (server_ == nullptr) return;
  ASSERT_FALSE(server_->process().HasExited()) << server_->process().err();
  EXPECT_TRUE(server_->MetricBecomes(R"(warpcalc_device_memory_bytes{state="in_use"})", 0));
  EXPECT_EQ(server_->process().Terminate(), 0) << server_->process().err();
}

v1::PriceRequest PriceRequestOf(std::span<const pricing::Option> book, uint32_t steps) {
  v1::PriceRequest request;
  request.set_method(v1::PRICING_METHOD_CRR);
  request.set_steps(steps);
  for (const pricing::Option& option : book) {
    request.add_style(option.american ? v1::OPTION_STYLE_AMERICAN : v1::OPTION_STYLE_EUROPEAN);
    request.add_type(option.call ? v1::OPTION_TYPE_CALL : v1::OPTION_TYPE_PUT);
    request.add_spot(option.spot);
    request.add_strike(option.strike);
    request.add_rate(option.rate);
    request.add_dividend_yield(option.dividend_yield);
    request.add_volatility(option.volatility);
    request.add_expiry_years(option.expiry_years);
  }
  return request;
}

}  // namespace warpcalc::testing
