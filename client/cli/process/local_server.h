#pragma once

#include <sys/types.h>

#include <mutex>
#include <string>
#include <thread>

#include "absl/status/statusor.h"

namespace warpcalc::cli {

// A warpcalcd for one command, on loopback. It cannot outlive this object, nor the thread that
// started it, however that ends.
class LocalServer {
 public:
  ~LocalServer() { Stop(); }

  // Runs the warpcalcd beside this program, or else the PATH's, with no WARPCALC_ variables.
  // Returns its address once it is ready. Its log is shown only if it fails to start.
  absl::StatusOr<std::string> Start(const std::string& device);
  // Any thread may call it.
  void Stop();

 private:
  std::mutex mutex_;  // guards id_
  pid_t id_ = 0;
  std::jthread log_reader_;
};

}  // namespace warpcalc::cli
