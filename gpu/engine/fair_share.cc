#include "gpu/engine/fair_share.h"

#include <algorithm>

namespace warpcalc {

void FairShare::Add(uint64_t id) { order_.emplace(had_[id] = floor_, id); }

void FairShare::Remove(uint64_t id) {
  order_.erase({had_.at(id), id});
  had_.erase(id);
}

void FairShare::Choose(uint64_t id) { floor_ = std::max(floor_, had_.at(id)); }

void FairShare::Charge(uint64_t id, double seconds) {
  double& had = had_.at(id);
  order_.erase({had, id});
  had = std::max(had, floor_ - most_credit_) + seconds;
  order_.emplace(had, id);
  // Otherwise a supply of short-lived members, each starting at the floor, would shut out a lasting
  // one. Counting one more keeps the floor just behind, so that a newcomer still goes first.
  floor_ += seconds / static_cast<double>(had_.size() + 1);
}

}  // namespace warpcalc
