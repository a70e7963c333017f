// How the program ends when it is told to, or has run out of time.
#pragma once

#include <functional>
#include <optional>
#include <thread>

namespace warpcalc::cli {

// Holds back SIGINT, SIGTERM and SIGHUP for a Watcher, and turns the signals of a failed write into
// errors. Threads inherit this, so it comes before any is started.
void HoldSignals();

inline constexpr const char* kTimedOut = "the time that --timeout allows has run out";

// Ends the program as the signal would, so that a shell knows why.
[[noreturn]] void DieBy(int signal);

// While it lives, a held signal or the end of `seconds` calls `clean_up` on another thread and then
// ends the program. The connection closes with it, upon which the server cancels the work.
class Watcher {
 public:
  Watcher(std::optional<double> seconds, std::function<void()> clean_up);
  Watcher(const Watcher&) = delete;
  Watcher& operator=(const Watcher&) = delete;
  ~Watcher();

 private:
  int signals_;  // descriptors
  int stop_;
  std::thread thread_;
};

}  // namespace warpcalc::cli
