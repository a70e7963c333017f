// The real warpcalcd, as a child process on ports of its own. WARPCALC_SERVER_DIR names another
// folder to take it from.
#pragma once

#include "tests/support/process.h"

namespace warpcalc::testing {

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
  // The value of one series, written as /metrics has it; NaN if there is none.
  double Metric(const std::string& series) const;
  // Over all of a metric's labels.
  double MetricSum(const std::string& name) const;
  // Whether the series reaches the value before a generous time limit.
  bool MetricBecomes(const std::string& series, double value) const;

 private:
  Process process_;
  std::string address_;
  int http_port_ = 0;
};

}  // namespace warpcalc::testing
