// The real warpcalcd, as a child process on ports of its own.
#pragma once

#include <memory>
#include <span>

#include "gpu/pricing/option.h"
#include "tests/support/environment.h"
#include "tests/support/process.h"
#include "warpcalc/client.h"

namespace warpcalc::testing {

class RunningServer {
 public:
  explicit RunningServer(const std::vector<std::string>& flags);

  bool started() const { return !address_.empty(); }
  Process& process() { return process_; }
  const std::string& address() const { return address_; }
  int http_port() const { return http_port_; }

  // The whole HTTP response.
  std::string Get(const std::string& path) const;
  // The value of one series, written as /metrics has it; NaN if there is none.
  double Metric(const std::string& series) const;
  // Whether the series reaches the value before a generous time limit.
  bool MetricBecomes(const std::string& series, double value) const;

 private:
  Process process_;
  std::string address_;
  int http_port_ = 0;
};

// Starts a server on the device that the parameter names. Afterwards it must still be alive, hold
// no device memory, and exit cleanly.
class ServerTest : public ::testing::TestWithParam<std::string> {
 protected:
  void SetUp() override { Restart({}); }
  void TearDown() override { Stop(); }
  void Restart(std::vector<std::string> flags);

  bool on_gpu() const { return GetParam() == "cuda"; }
  std::string device() const { return on_gpu() ? "cuda:0" : "cpu"; }
  RunningServer& server() { return *server_; }
  client::Client client() { return client::Client({server_->address()}); }

 private:
  void Stop();

  std::unique_ptr<RunningServer> server_;
};

v1::PriceRequest PriceRequestOf(std::span<const pricing::Option> book, uint32_t steps);

// Sends the requests in turn.
template <class Request>
client::Source<Request> Each(const std::vector<Request>& requests) {
  return [&requests, next = size_t{0}](Request& request) mutable {
    if (next < requests.size()) request = requests[next];
    return next++ < requests.size();
  };
}

}  // namespace warpcalc::testing
