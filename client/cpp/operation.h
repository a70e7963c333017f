#pragma once

#include "client/cpp/servers.h"

namespace warpcalc::client {

// What a user asked for in one go: any number of calls, under one deadline. Thread-safe.
class Operation {
 public:
  explicit Operation(const Client& client);

  Servers& servers() const { return servers_; }
  // Cancels its calls, and those that would follow.
  void Stop() { stop_.request_stop(); }
  bool is_stopped() const { return stop_.stop_requested(); }

  // Sets `progressed` if, before it failed, it got work done that the next attempt will not repeat.
  using Attempt = std::function<absl::Status(const Route&, bool& progressed)>;
  // Repeats a failed attempt on each server in turn, by the rules of patience.h.
  absl::Status Retry(size_t lane, const Attempt& attempt) const;

 private:
  absl::Status Wait(double seconds, const absl::Status& cause) const;

  Servers& servers_;
  Clock::time_point deadline_;
  std::stop_source stop_;
  std::stop_callback<std::function<void()>> on_stop_;
};

}  // namespace warpcalc::client
