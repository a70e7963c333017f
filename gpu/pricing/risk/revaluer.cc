#include "gpu/pricing/risk/revaluer.h"

#include <bit>
#include <deque>
#include <numeric>

namespace warpcalc::pricing::risk {
namespace {

// The most that the open cells' rows take at a time.
constexpr uint64_t kOpenBytes = 2 * kMiB;
constexpr uint64_t kBytesPerOpenCell = 3 * sizeof(Option) + Pricer::kHostBytesPerRow + 200;

}  // namespace

uint64_t Revaluer::HostBytes(const Portfolio& portfolio, DeviceKind device) {
  constexpr uint64_t kBytesPerRow = Pricer::kHostBytesPerRow + 2 * sizeof(Member) + 64;
  const uint64_t rows = portfolio.book.rows;
  const uint64_t scenarios = portfolio.scenarios.count;
  const uint64_t blocks = DivideRoundingUp(scenarios, BlockSize(device));
  const uint64_t underlyings = std::min(portfolio.scenarios.underlyings(), rows);
  constexpr uint64_t kMostListBytes =
      3 * (kMaxDividends * sizeof(Dividend) + 2 * sizeof(CurvePoint) * kMaxCurvePoints);
  return rows * (kBytesPerRow + blocks * Tiles::kBytesPerTile + scenarios * Tiles::kBytesPerCell) +
         underlyings * (scenarios * ShockTable::kBytesPerShock + 2 * sizeof(ShockTable::Path)) +
         std::min(rows * scenarios * (kBytesPerOpenCell + kMostListBytes),
                  kOpenBytes + kMostListBytes);
}

Revaluer::Revaluer(const Portfolio& portfolio, bool greeks, DeviceKind device)
    : portfolio_(portfolio), greeks_(greeks), device_(device) {
  pricer_ = std::make_unique<Pricer>(portfolio.book, PricerSettings{.greeks = greeks});
}

Jobs Revaluer::NextJobs() {
  while (phase_ != Phase::kDone) {
    Jobs jobs = pricer_ ? pricer_->NextJobs() : Jobs();
    if (!jobs.empty()) return jobs;
    if (phase_ == Phase::kToday) {
      tiles_ = std::make_unique<Tiles>(portfolio_, AddUpToday(), device_);
      pricer_.reset();
      phase_ = Phase::kTiles;
      tile_jobs_ = TileJob::For(*tiles_);
      for (auto& [key, job] : tile_jobs_) jobs.push_back(&job);
      if (!jobs.empty()) return jobs;
    }
    phase_ == Phase::kTiles ? AddUpTiles() : AddUpOpenCells();
    phase_ = TakeOpenCells() ? Phase::kOpenCells : Phase::kDone;
  }
  return {};
}

std::vector<Member> Revaluer::AddUpToday() {
  const Portfolio& p = portfolio_;
  const Results& today = pricer_->results();
  // Positions on one underlying are neighbours too, so that they share its shocks.
  std::vector<uint32_t> rows(p.book.rows);
  std::iota(rows.begin(), rows.end(), 0);
  std::ranges::stable_sort(
      rows, {}, [&](uint32_t row) { return uint64_t{p.group[row]} << 32 | p.underlying[row]; });

  std::vector<Member> members;
  for (const uint32_t row : rows) {
    if (totals_.groups.empty() || totals_.groups.back() != p.group[row]) {
      totals_.groups.push_back(p.group[row]);
      totals_.value.push_back(0);
      for (std::vector<double>& greek : totals_.greeks)
        greek.resize(greeks_ ? greek.size() + 1 : 0);
    }
    const double size = p.Size(row);
    const RowStatus status = std::isnan(size) ? RowStatus::kInvalidQuantity : today.statuses[row];
    if (status == RowStatus::kOk) {
      members.push_back({row, static_cast<uint32_t>(totals_.groups.size() - 1), today.values[row]});
    } else {
      totals_.failures[row] = {0, status};
    }
    // A failed row's size or figures are NaN.
    totals_.value.back() += size * today.values[row];
    if (!greeks_) continue;
    const double spot = p.book.spot[row];
    for (int i = 0; i < kGreekCount; ++i) totals_.greeks[i].back() += size * today.greeks[i][row];
    totals_.greeks[kGreekCount].back() += size * today.greeks[0][row] * spot;
    totals_.greeks[kGreekCount + 1].back() += size * today.greeks[1][row] * spot * spot;
  }

  totals_.pnl.reserve(totals_.groups.size() * p.scenarios.count);
  for (const double value : totals_.value)
    totals_.pnl.insert(totals_.pnl.end(), p.scenarios.count, std::isnan(value) ? kNan : 0);
  return members;
}

void Revaluer::AddUpTiles() {
  for (const TilePlan& plan : tiles_->plans) {
    const Range places = tiles_->table.PlacesOf(plan.block);
    const uint32_t group = tiles_->members[plan.first].group;
    for (uint64_t i = 0; i < places.count; ++i)
      PnlOf(group, tiles_->table.ScenarioAt(places.first + i)) += tiles_->sums[plan.output + i];
  }
}

bool Revaluer::TakeOpenCells() {
  open_cells_.clear();
  std::vector<Option> options;
  std::deque<std::vector<Dividend>> schedules;
  uint64_t bytes = 0;
  for (; next_tile_ < tiles_->plans.size(); ++next_tile_) {
    const TilePlan& plan = tiles_->plans[next_tile_];
    const Range places = tiles_->table.PlacesOf(plan.block);
    for (uint64_t i = 0; i < places.count; ++i) {
      for (uint32_t& open = tiles_->open[plan.output + i]; open != 0 && bytes < kOpenBytes;
           open &= open - 1) {
        const Member& member = tiles_->members[plan.first + std::countr_zero(open)];
        const Shock& shock = tiles_->table.PathOf(member.row).shocks[places.first + i];
        Option o = Trimmed(portfolio_.book[member.row]);
        Age(o.dividends, shock.years, schedules.emplace_back(o.dividends.size()).data());
        o.dividends = schedules.back();
        o.spot *= shock.growth;
        options.push_back(Shifted(o, shock));
        open_cells_.push_back({&member, tiles_->table.ScenarioAt(places.first + i)});
        bytes += kBytesPerOpenCell + 3 * ListBytes(o, {});
      }
    }
    if (bytes >= kOpenBytes) break;
  }
  if (options.empty()) return false;
  pricer_ = std::make_unique<Pricer>(open_rows_.emplace(options).book(), PricerSettings{});
  return true;
}

void Revaluer::AddUpOpenCells() {
  const Results& results = pricer_->results();
  for (size_t i = 0; i < open_cells_.size(); ++i) {
    const auto& [member, scenario] = open_cells_[i];
    PnlOf(member->group, scenario) +=
        portfolio_.Size(member->row) * (results.values[i] - member->today);
    if (results.statuses[i] == RowStatus::kOk) continue;
    const Failure failure{scenario + 1, results.statuses[i]};
    Failure& first = totals_.failures.try_emplace(member->row, failure).first->second;
    if (failure.scenario < first.scenario) first = failure;
  }
}

}  // namespace warpcalc::pricing::risk
