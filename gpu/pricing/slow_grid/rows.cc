#include "gpu/pricing/slow_grid/rows.h"

#include <algorithm>
#include <bit>

#include "gpu/pricing/formula/certain.h"
#include "gpu/pricing/slow_grid/grid.h"

namespace warpcalc::pricing {
namespace {

// Large enough to rise above the grid's roughness. Central differences keep the bias near 1e-4.
constexpr double kVolatilityBump = 0.01;  // relative

// The rates either side. An American's value has a kink at a rate of zero, so they never straddle
// it.
std::pair<double, double> BumpedRates(const Option& o) {
  const double sensitivity =
      o.expiry_years / std::clamp(o.volatility * std::sqrt(o.expiry_years), 1e-3, 1.0);
  double bump = std::min(0.01 / sensitivity, 2e-3);
  if (!o.american) return {o.rate - bump, o.rate + bump};
  bump = std::min(bump, std::max(std::fabs(o.rate) / 5, 5e-5));
  if (o.rate < 0) return {o.rate - bump, std::min(o.rate + bump, 0.0)};
  return {std::max(o.rate - bump, 0.0), o.rate + bump};
}

// The small grid is for what a listed equity option can be. Beyond that its two halves can agree by
// chance.
int FirstGrid(const Option& o) {
  if (IsNearlyCertain(AsContract(o), o.dividends.data())) return kNoGrid;
  double paid = 0;
  for (const Dividend& dividend : DividendsDue(o)) paid += dividend.amount;
  const double deviation = o.volatility * std::sqrt(o.expiry_years);
  const double carry = std::max(std::fabs(o.rate), std::fabs(o.dividend_yield)) * o.expiry_years;
  // The payoff's kink needs some time to spread over the nodes before an ex-date meets it.
  const bool ordinary = paid > 0 && DividendsDue(o).back().years <= 0.96 * o.expiry_years &&
                        paid <= 0.06 * std::min(o.spot, o.strike) && o.spot <= 2 * o.strike &&
                        deviation <= 0.86 && carry <= 0.125 && carry <= deviation;
  return ordinary ? kSmallGrid : kMediumGrid;
}

// In sweeps the error that is left stays under a quarter of the correction, and on the larger grids
// under a tenth.
bool IsSettled(const Option& o, int nodes, const GridResult& result) {
  const double strike = AsPut(o).strike;
  const double scale = std::max(o.strike / strike, result.valuation.value);
  const double correction = std::fabs(result.correction) / scale;
  if (nodes == kLargeGrid) return correction <= 4e-5;
  return correction <= (DividendsDue(o).empty() ? 1e-5 : 1.5e-5);
}

// In steps of one node, over both grids.
double CostOf(const Contract& contract, const Dividend* dividends, int nodes) {
  constexpr double kStepsPerSample = 40;
  if (nodes == kNoGrid) return 32 * kStepsPerSample * (contract.dividends + 1);
  const GridPlan plan(contract, dividends);
  double steps = contract.dividends * SamplesAtExDate(nodes) * kStepsPerSample;
  int paid = contract.dividends;
  for (double end = contract.put.years; end > 0;) {
    const double start = plan.StartBefore(end, paid);
    steps += GridPlan::StepsOf(start, end, nodes) * (contract.american ? 1 : 0.6) + kStepsPerSample;
    if (start == plan.ExDate(paid - 1)) --paid;
    end = start;
  }
  return 1.125 * steps * nodes;
}

}  // namespace

void GridRows::Add(uint32_t row, const Option& option) {
  static_assert(sizeof(Row) + kRoles * 2 * sizeof(uint64_t) <= kHostBytesPerRow);
  rows_.push_back({.index = row, .option = option});
}

void GridRows::Plan(Pass& pass) {
  for (size_t place = 0; place < rows_.size(); ++place) {
    const Row& row = rows_[place];
    if (row.option.american && !DividendsDue(row.option).empty()) Refine(pass, place, kEuropean);
    if (Refine(pass, place, kBase)) continue;
    if (!greeks_ || row.solves[kLowerRate].nodes > 0 ||
        row.solves[kBase].result.valuation.exercised)
      continue;
    for (const Role role : {kLessVolatile, kMoreVolatile, kLowerRate, kHigherRate})
      Request(pass, place, role, row.solves[kBase].nodes);
  }
}

void GridRows::ForEach(const std::function<void(uint32_t row, const Result&)>& visit) const {
  for (const Row& row : rows_) {
    const auto value = [&](Role role) { return row.solves[role].result.valuation.value; };
    const Solve& base = row.solves[kBase];
    const Option& o = row.option;
    Result result{
        {base.result.valuation}, IsSettled(o, base.nodes, base.result), base.nodes == kNoGrid};
    if (o.american) {
      const double european = DividendsDue(o).empty() ? European(AsPut(o)).value : value(kEuropean);
      result.sensitivities.valuation.value = std::max(value(kBase), european);
    }
    if (o.volatility > 0)
      result.sensitivities.vega =
          (value(kMoreVolatile) - value(kLessVolatile)) / (2 * kVolatilityBump * o.volatility);
    const auto [lower, higher] = BumpedRates(o);
    result.sensitivities.rho = (value(kHigherRate) - value(kLowerRate)) / (higher - lower);
    visit(row.index, result);
  }
}

Option GridRows::OptionFor(const Row& row, Role role) {
  Option option = row.option;
  if (role == kEuropean) option.american = false;
  if (role == kLessVolatile) option.volatility *= 1 - kVolatilityBump;
  if (role == kMoreVolatile) option.volatility *= 1 + kVolatilityBump;
  if (role == kLowerRate) option.rate = BumpedRates(row.option).first;
  if (role == kHigherRate) option.rate = BumpedRates(row.option).second;
  return option;
}

bool GridRows::Refine(Pass& pass, size_t place, Role role) {
  const Row& row = rows_[place];
  const auto& [nodes, result] = row.solves[role];
  if (nodes == kLargeGrid || (nodes > 0 && IsSettled(row.option, nodes, result))) return false;
  Request(pass, place, role,
          nodes == 0            ? FirstGrid(OptionFor(row, role))
          : nodes == kSmallGrid ? kMediumGrid
                                : kLargeGrid);
  return true;
}

// Rows share a job if their cost and their dividends round up to the same powers of two.
void GridRows::Request(Pass& pass, size_t place, Role role, int nodes) {
  rows_[place].solves[role].nodes = nodes;
  const Option option = OptionFor(rows_[place], role);
  const Contract contract = AsContract(option);
  const uint64_t room = std::bit_ceil(static_cast<uint64_t>(contract.dividends));
  const uint64_t cost =
      std::bit_ceil(static_cast<uint64_t>(CostOf(contract, option.dividends.data(), nodes)));

  const auto write = [this](uint64_t id, std::span<std::byte> input) {
    const Option bumped = OptionFor(rows_[id / kRoles], static_cast<Role>(id % kRoles));
    Store(input, AsContract(bumped));
    std::ranges::copy(std::as_bytes(DividendsDue(bumped)), input.subspan(sizeof(Contract)).begin());
  };
  const auto read = [this](uint64_t id, std::span<const std::byte> output) {
    rows_[id / kRoles].solves[id % kRoles].result = Load<GridResult>(output);
  };
  pass.Add(cost << 24 | room << 12 | static_cast<uint64_t>(nodes), place * kRoles + role, [&] {
    return RowJob({.kernel = &kGrid,
                   .variant = static_cast<uint32_t>(nodes),
                   .unit_cost = 0.75 * static_cast<double>(cost),
                   .units_per_multiprocessor = nodes < kLargeGrid ? 16.0 : 8.0,
                   .input = {0, sizeof(Contract) + room * sizeof(Dividend)},
                   .output = {0, sizeof(GridResult)}},
                  write, read);
  });
}

}  // namespace warpcalc::pricing
