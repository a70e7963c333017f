#pragma once

#include <string>

#include "gpu/engine/engine.h"

namespace warpcalc::server {

// Runs a workload's known answers on the real engine, so that a server that would compute wrongly
// never becomes ready.
class SelfTest {
 public:
  SelfTest(Engine& engine, const DeviceInfo& device) : engine_(engine), device_(device) {}

  const DeviceInfo& device() const { return device_; }

  // Runs the jobs as one task, and waits for it.
  absl::Status Run(const Jobs& jobs);

  // Runs tasks until the solver has no more jobs.
  template <class Solver>
  absl::Status Finish(Solver& solver) {
    absl::Status status;
    for (Jobs jobs; status.ok() && !(jobs = solver.NextJobs()).empty();) status = Run(jobs);
    return status;
  }

  static absl::Status Expect(bool right, const std::string& what) {
    return right ? absl::OkStatus() : absl::InternalError("the self-test got a wrong " + what);
  }

 private:
  Engine& engine_;
  const DeviceInfo& device_;
};

}  // namespace warpcalc::server
