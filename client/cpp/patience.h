// Whether and when to try a failed call again. The Python client's retry.py has the same rules,
// and tests/python/test_scenarios.py holds both to them.
#pragma once

#include <chrono>

#include "absl/status/statusor.h"

namespace warpcalc::client {

// A round tries each server once, and the pauses come between rounds.
class Patience {
 public:
  Patience(size_t servers, double return_seconds);

  // Starts afresh, after a reply that a new call need not ask for again.
  void Renew() { *this = Patience(servers_, return_seconds_); }

  // Seconds to wait after a call that failed once it had run for `ran_seconds`, or the error with
  // which to give up. `under_way` says that a server has been reached.
  absl::StatusOr<double> PauseAfter(const absl::Status& failure, double ran_seconds,
                                    bool under_way);

 private:
  size_t servers_;
  double return_seconds_;  // for a lost server to come back
  size_t tried_ = 0;       // in this round
  double asked_ = 0;       // the shortest delay that a server wanted in this round, if any did
  double pause_;
  int losses_ = 0;
  int device_losses_ = 0;
  absl::Status last_loss_;
  std::chrono::steady_clock::time_point last_contact_ = std::chrono::steady_clock::now();
};

}  // namespace warpcalc::client
