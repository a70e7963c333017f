#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

namespace warpcalc::load {

// Percentiles of any number of times, to 1%, in constant memory.
class Latencies {
 public:
  void Add(double seconds) {
    const double bucket = std::log(std::max(seconds / kLeast, 1.0)) / kStep;
    ++buckets_[std::min(static_cast<size_t>(bucket), buckets_.size() - 1)];
    ++count_;
  }

  uint64_t count() const { return count_; }

  // The least time that this share of them do not exceed; 0 if there are none.
  double Quantile(double share) const {
    uint64_t seen = 0;
    for (size_t i = 0; i < buckets_.size(); ++i) {
      seen += buckets_[i];
      if (seen > 0 && static_cast<double>(seen) >= share * static_cast<double>(count_))
        return kLeast * std::exp(kStep * (static_cast<double>(i) + 0.5));
    }
    return 0;
  }

 private:
  static constexpr double kLeast = 1e-6;
  static constexpr double kStep = 0.02;

  std::array<uint64_t, 1200> buckets_{};
  uint64_t count_ = 0;
};

}  // namespace warpcalc::load
