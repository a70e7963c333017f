// The real warpcalcd, as a child process on ports of its own. WARPCALC_SERVER_DIR names another
// folder to take it from.
#pragma once

#include <functional>

#include "tests/support/process.h"

namespace warpcalc::testing {

// Whether the condition comes to hold before a generous time limit.
bool Eventually(const std::function<bool()>& condition);
// A socket connected to that port on loopback, or -1.
int Connect(int port);

class RunningServer {
 public:
  explicit RunningServer(const std::vector<std::string>& flags,
                         const std::string& program = "warpcalcd");

  bool started() const { return !address_.empty(); }
  Process& process() { return process_; }
  const std::string& address() const { return address_; }
  int http_port() const { return http_port_; }

  // The whole HTTP response.
  std::string Get(const std::string& path) const;
  std::string Send(const std::string& request) const;
  // The value of one series, written as /metrics has it; NaN if there is none.
  double Metric(const std::string& series) const;
  // Over all of a metric's labels.
  double MetricSum(const std::string& name) const;
  // Whether the series reaches the value before a generous time limit.
  bool MetricBecomes(const std::string& series, double value) const;
  // The same, for the log to have the text so many times.
  bool Logs(const std::string& text, size_t times = 1) const;

 private:
  Process process_;
  std::string address_;
  int http_port_ = 0;
};

}  // namespace warpcalc::testing
