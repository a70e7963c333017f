// Drives a server with checked calls for a bounded time. No call that the server began or refused
// is retried.
#pragma once

#include <map>
#include <string>

#include "client/load/cases.h"
#include "client/load/latencies.h"
#include "warpcalc/client.h"

namespace warpcalc::load {

struct Plan {
  client::Options options;
  // Workloads with their weights, as in "price=5,pi,scan=2".
  std::string mix = WorkloadNames(",", ",");
  uint64_t size = 1;  // of a call: rows, items, or thousands of samples
  uint32_t concurrency = 8;
  // Calls a second. With 0 each caller goes on at once, or after a refusal's delay.
  double rate = 0;
  // It ends at whichever comes first.
  double seconds = 10;
  uint64_t calls = UINT64_MAX;
  double cancel_share = 0;       // of calls that get a deadline of under 2 ms
  uint64_t reconnect_every = 0;  // calls
};

struct Tally {
  // With a rate, times run from when a call was due.
  Latencies right;
  Latencies refused;     // with a retry delay
  uint64_t expired = 0;  // by their deadlines
  uint64_t wrong = 0;
  uint64_t failed = 0;  // in any other way
};

struct Outcome {
  double seconds = 0;
  Tally total;
  std::map<std::string, Tally> by_workload;
  absl::Status first_failure;  // or wrong answer
};

// Fails if the plan is unfit or the server cannot be reached at the start.
absl::StatusOr<Outcome> Run(const Plan& plan);

}  // namespace warpcalc::load
