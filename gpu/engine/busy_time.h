#pragma once

#include <utility>
#include <vector>

namespace warpcalc {

// The length of a union of time intervals, which may arrive overlapping and a little out of order.
// Kernels on concurrent streams overlap, so adding their durations would count time twice.
class BusyTime {
 public:
  // Returns how much of [start, end] was not covered before.
  double Add(double start, double end);
  double total() const { return total_; }

 private:
  std::vector<std::pair<double, double>> recent_;  // disjoint and sorted
  double total_ = 0;
};

}  // namespace warpcalc
