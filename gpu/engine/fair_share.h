#pragma once

#include <cstdint>
#include <map>
#include <ranges>
#include <set>

namespace warpcalc {

// Orders members by the time that each has had, least first and then by id. A newcomer starts at
// what an equal share would have come to, so it gains nothing by having been away.
class FairShare {
 public:
  // Waiting puts a member at most `most_credit` seconds ahead of the others.
  explicit FairShare(double most_credit) : most_credit_(most_credit) {}

  void Add(uint64_t id);
  void Remove(uint64_t id);
  // Notes that all before it were passed over.
  void Choose(uint64_t id);
  void Charge(uint64_t id, double seconds);

  bool empty() const { return order_.empty(); }
  // Charging a member invalidates it.
  auto order() const { return order_ | std::views::values; }

 private:
  double most_credit_;
  double floor_ = 0;
  std::map<uint64_t, double> had_;
  std::set<std::pair<double, uint64_t>> order_;
};

}  // namespace warpcalc
