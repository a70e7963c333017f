#include "client/cli/commands/scan/groups.h"

#include <algorithm>
#include <numeric>

namespace warpcalc::cli {

void Groups::Add(const Stretch& stretch) {
  all_.items += stretch.items;
  all_.missing += stretch.missing;
  std::ranges::copy(stretch.coefficients, std::back_inserter(all_.coefficients));
  std::ranges::copy(stretch.groups, std::back_inserter(all_.groups));
}

// A counting sort, which keeps each group's rows in order.
void Groups::Arrange(bool reverse) {
  const std::vector<uint64_t>& groups = all_.groups;
  std::vector<uint64_t> starts(groups.empty() ? 0 : std::ranges::max(groups) + 1);
  for (const uint64_t group : groups) ++starts[group];
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), uint64_t{0});
  order_.resize(groups.size());
  for (uint64_t row = 0; row < groups.size(); ++row) order_[starts[groups[row]]++] = row;
  if (reverse) std::ranges::reverse(order_);
  results_.resize(order_.size() * result_bytes_);
}

bool Groups::StartsSegment(uint64_t place) const {
  if (place == 0) return false;
  const uint64_t row = order_[place];
  const uint64_t last = order_[place - 1];
  return all_.groups[row] != all_.groups[last] ||
         (row_length_ > 0 && row / row_length_ != last / row_length_);
}

bool Groups::Read(Stretch& stretch) {
  for (; sent_ < order_.size() && !stretch.full(); ++sent_) {
    const uint64_t row = order_[sent_];
    if (StartsSegment(sent_)) stretch.boundaries.push_back(stretch.missing.size());
    stretch.items.append(all_.items, row * item_bytes_, item_bytes_);
    stretch.missing += all_.missing[row];
    if (!all_.coefficients.empty()) stretch.coefficients.push_back(all_.coefficients[row]);
  }
  return !stretch.items.empty();
}

double Groups::share() const {
  return order_.empty() ? 1 : static_cast<double>(sent_) / static_cast<double>(order_.size());
}

absl::Status Groups::Take(const std::string& raw) {
  if (raw.size() / result_bytes_ > order_.size() - answered_)
    return absl::InternalError("the server answered more items than were sent");
  for (size_t at = 0; at + result_bytes_ <= raw.size(); at += result_bytes_)
    raw.copy(&results_[order_[answered_++] * result_bytes_], result_bytes_, at);
  return absl::OkStatus();
}

}  // namespace warpcalc::cli
