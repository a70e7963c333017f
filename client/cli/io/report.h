#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include "client/cli/io/console.h"

namespace warpcalc::v1 {
class Usage;
}

namespace warpcalc::cli {

// Follows a command: a progress bar while it runs, and then one line on standard error.
class Report {
 public:
  // `noun` is singular.
  Report(Console& console, std::string noun);

  // The sending thread. `count` more are on their way, which makes `share` of all, if it is known.
  void Sending(uint64_t count, std::optional<double> share);
  // The answering thread. A reply has finished `count` more.
  void Add(const v1::Usage& usage, uint64_t count);
  // Any one thread at a time. Work on `count` more is done, though their replies may come later.
  void Worked(double count);
  void Print() const;

 private:
  void ShowProgress() const;

  Console& console_;
  std::string noun_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  uint64_t sent_ = 0;
  std::atomic<double> expected_ = 0;  // 0 if unknown
  std::atomic<uint64_t> done_ = 0;
  std::atomic<double> worked_ = 0;
  uint64_t replies_ = 0;
  std::string device_;
  double kernel_seconds_ = 0;
  uint64_t peak_device_bytes_ = 0;
};

}  // namespace warpcalc::cli
