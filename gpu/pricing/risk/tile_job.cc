#include "gpu/pricing/risk/tile_job.h"

#include <bit>
#include <utility>

#include "gpu/core/bytes.h"
#include "gpu/pricing/risk/tile.h"

namespace warpcalc::pricing::risk {

Tiles::Tiles(const Portfolio& portfolio, std::vector<Member> priced, DeviceKind device)
    : portfolio(portfolio),
      members(std::move(priced)),
      table(portfolio, BlockSize(device)),
      plans(PlanTiles(portfolio, table, members, device)),
      sums(plans.empty() ? 0 : plans.back().output + table.PlacesOf(plans.back().block).count),
      open(sums.size()) {}

std::map<TileJob::Class, TileJob> TileJob::For(Tiles& tiles) {
  std::map<Class, TileJob> jobs;
  for (const TilePlan& plan : tiles.plans) {
    // The room for cells goes up in fours, so that a portfolio needs few launches.
    const uint64_t cells = plan.positions * tiles.table.PlacesOf(plan.block).count;
    const int variant = static_cast<int>(std::bit_width(cells - 1)) | 1;
    const Class key(variant, std::bit_width(plan.bytes) / 2, std::ilogb(plan.cost) / 2);
    TileJob& job = jobs.try_emplace(key, tiles, variant).first->second;
    job.plans_.push_back(&plan);
    job.most_bytes_ = std::max(job.most_bytes_, static_cast<uint32_t>(plan.bytes));
    job.ladders_ += plan.ladders;
    job.cost_ += plan.cost;
  }
  return jobs;
}

JobShape TileJob::Shape(DeviceKind /*device*/) const {
  constexpr double kLaddersToFill = 32;  // a multiprocessor
  const auto units = static_cast<double>(plans_.size());
  return {.kernel = &kRisk,
          .variant = variant_,
          .units = plans_.size(),
          .unit_cost = cost_ / units,
          .units_per_multiprocessor = kLaddersToFill * units / ladders_,
          .input = {sizeof(Strides), most_bytes_},
          .output = {0, uint64_t{scenario_stride()} * Strides::kOutputPerScenario},
          .scratch = {2 * sizeof(uint32_t), uint64_t{Strides::kScratchPerCell} << variant_}};
}

void TileJob::Stage(Range range, std::span<std::byte> input) const {
  Store(input, Strides{most_bytes_, scenario_stride()});
  for (uint64_t i = 0; i < range.count; ++i) {
    const TilePlan& plan = *plans_[range.first + i];
    StageTile(plan, input.subspan(sizeof(Strides) + i * most_bytes_, plan.bytes));
  }
}

void TileJob::StageTile(const TilePlan& plan, std::span<std::byte> input) const {
  const Range places = tiles_.table.PlacesOf(plan.block);
  Store(input, TileHeader{plan.positions, static_cast<uint32_t>(places.count)});
  auto end = static_cast<uint32_t>(sizeof(TileHeader) + plan.positions * sizeof(Position));
  const auto add = [&]<class T>(std::span<const T> like) {
    const std::span<std::byte> bytes = input.subspan(end, like.size_bytes());
    end += bytes.size();
    return reinterpret_cast<T*>(bytes.data());
  };

  const ShockTable::Path* before = nullptr;
  uint32_t shocks_at = 0;
  for (uint32_t i = 0; i < plan.positions; ++i) {
    const Member& member = tiles_.members[plan.first + i];
    const ShockTable::Path& path = tiles_.table.PathOf(member.row);
    const auto shocks = std::span(path.shocks).subspan(places.first, places.count);
    if (std::exchange(before, &path) != &path) {
      shocks_at = end;
      std::ranges::copy(shocks, add(shocks));
    }
    const Option o = Trimmed(tiles_.portfolio.book[member.row]);
    const Position position{.size = tiles_.portfolio.Size(member.row),
                            .today = member.today,
                            .spot = o.spot,
                            .strike = o.strike,
                            .rate = o.rate,
                            .dividend_yield = o.dividend_yield,
                            .volatility = o.volatility,
                            .expiry_years = o.expiry_years,
                            .shocks = shocks_at,
                            .lists = end,
                            .rate_points = static_cast<uint16_t>(o.rate_curve.size()),
                            .yield_points = static_cast<uint16_t>(o.yield_curve.size()),
                            .dividends = static_cast<uint16_t>(o.dividends.size()),
                            .american = o.american,
                            .call = o.call};
    Store(input, position, sizeof(TileHeader) + i * sizeof(Position));
    for (const Curve curve : {o.rate_curve, o.yield_curve}) std::ranges::copy(curve, add(curve));
    if (o.dividends.empty()) continue;
    for (int age = 0; age <= shocks.back().age; ++age) {
      const Shock& shock = *std::ranges::lower_bound(shocks, age, {}, &Shock::age);
      Age(o.dividends, shock.years, add(o.dividends));
    }
  }
}

void TileJob::Collect(Range range, std::span<const std::byte> output) {
  const uint64_t stride = scenario_stride();
  for (uint64_t i = 0; i < range.count; ++i) {
    const TilePlan& plan = *plans_[range.first + i];
    const uint64_t count = tiles_.table.PlacesOf(plan.block).count;
    const std::byte* const sums = &output[i * stride * Strides::kOutputPerScenario];
    std::memcpy(&tiles_.sums[plan.output], sums, count * sizeof(double));
    std::memcpy(&tiles_.open[plan.output], sums + stride * sizeof(double),
                count * sizeof(uint32_t));
  }
}

}  // namespace warpcalc::pricing::risk
