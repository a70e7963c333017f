#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <utility>

#include "gpu/core/clock.h"

namespace warpcalc::server {

// Where a call's time went. It is in one phase at a time, so the phases add up to its duration.
class CallTimes {
 public:
  enum Phase : uint8_t {
    kReceiving,  // waiting for the client's next message
    kOnHost,     // decoding and encoding, or waiting for a thread to do so
    kInEngine,   // waiting for the device, or running on it
    kSending,    // waiting for the client to take a reply
  };

  // Ends the phase so far.
  void Enter(Phase phase) {
    const double now = Now();
    seconds_[std::exchange(phase_, phase)] += now - std::exchange(entered_, now);
  }
  void AddKernelSeconds(double seconds) { kernel_seconds_ += seconds; }

  double seconds(Phase phase) const { return seconds_[phase]; }
  // Of those in the engine. A stream's messages may overlap there.
  double kernel_seconds() const { return std::min(kernel_seconds_, seconds_[kInEngine]); }
  double total_seconds() const { return std::reduce(seconds_.begin(), seconds_.end()); }

 private:
  Phase phase_ = kOnHost;
  double entered_ = Now();
  std::array<double, 4> seconds_{};
  double kernel_seconds_ = 0;
};

}  // namespace warpcalc::server
