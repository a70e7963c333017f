#pragma once

#include <chrono>
#include <string_view>

#include "warpcalc/v1/common.pb.h"

namespace warpcalc::cli {

// Sums up a call's replies for the one line that a command leaves on standard error.
class Report {
 public:
  void Add(const v1::Usage& usage);
  // `noun` is singular.
  void Print(uint64_t count, std::string_view noun) const;

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  v1::Usage total_;
  uint64_t replies_ = 0;
};

}  // namespace warpcalc::cli
