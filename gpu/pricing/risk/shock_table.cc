#include "gpu/pricing/risk/shock_table.h"

#include <numeric>
#include <tuple>

namespace warpcalc::pricing::risk {
namespace {

auto LadderOf(const Shock& shock) { return std::tuple(shock.years, shock.rate, shock.volatility); }

}  // namespace

ShockTable::ShockTable(const Portfolio& portfolio, uint32_t block_size)
    : portfolio_(portfolio),
      block_size_(block_size),
      shared_(portfolio.scenarios.underlyings() == 1),
      order_(portfolio.book.rows == 0 ? 0 : portfolio.scenarios.count) {
  if (order_.empty()) return;
  // A tile's positions need one order, and the other underlyings' ladders are likely to be alike.
  std::iota(order_.begin(), order_.end(), 0);
  std::ranges::stable_sort(
      order_, {}, [&](uint32_t scenario) { return LadderOf(ShockOf(UnderlyingOf(0), scenario)); });
  for (uint32_t row = 0; row < portfolio.book.rows; ++row) {
    const uint32_t underlying = UnderlyingOf(row);
    if (!paths_.contains(underlying)) paths_[underlying] = MakePath(underlying);
  }
}

Range ShockTable::PlacesOf(uint32_t block) const {
  const uint64_t first = uint64_t{block} * block_size_;
  return {first, std::min<uint64_t>(block_size_, order_.size() - first)};
}

Shock ShockTable::ShockOf(uint32_t underlying, uint32_t scenario) const {
  const Scenarios& all = portfolio_.scenarios;
  return {.growth = std::max(1 + all.At(all.spot_return, underlying, scenario), 0.0),
          .volatility = all.At(all.vol_shift, underlying, scenario),
          .rate = all.At(all.rate_shift, underlying, scenario),
          .years = all.At(all.days, underlying, scenario) / 365};
}

ShockTable::Path ShockTable::MakePath(uint32_t underlying) const {
  Path path{.ladders = std::vector<uint16_t>(blocks())};
  path.shocks.reserve(order_.size());
  path.least = path.most = ShockOf(underlying, 0);
  Shock* lead = nullptr;
  for (size_t place = 0; place < order_.size(); ++place) {
    Shock& shock = path.shocks.emplace_back(ShockOf(underlying, order_[place]));
    const bool begins_block = place % block_size_ == 0;
    if (!begins_block) shock.age = lead->age + (shock.years == lead->years ? 0 : 1);
    if (begins_block || LadderOf(shock) != LadderOf(*lead)) {
      lead = &shock;
      ++path.ladders[place / block_size_];
    }
    ++lead->ladder;
    for (const auto field : {&Shock::growth, &Shock::volatility, &Shock::rate, &Shock::years}) {
      path.least.*field = std::min(path.least.*field, shock.*field);
      path.most.*field = std::max(path.most.*field, shock.*field);
    }
  }
  return path;
}

}  // namespace warpcalc::pricing::risk
