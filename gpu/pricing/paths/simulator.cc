#include "gpu/pricing/paths/simulator.h"

#include <algorithm>
#include <bit>

#include "gpu/pricing/paths/kernels.h"

namespace warpcalc::pricing::paths {
namespace {

constexpr uint64_t kLeastUnitPoints = kLanes / kReplicates;
constexpr uint64_t kFirstStagePoints = 64;

// A unit takes a block about half a millisecond, and a core 20 ms. Where that would give a card
// several waves of them, they are up to four times as long, so that their set-up counts for less.
uint64_t UnitPoints(double path_cost, uint64_t points, DeviceKind device) {
  constexpr double kUnitCost = 1 << 19;
  constexpr uint64_t kUnitsToFillACard = 2048;
  const uint64_t usual = std::bit_ceil(static_cast<uint64_t>(kUnitCost / kReplicates / path_cost));
  const uint64_t longest = device == DeviceKind::kCuda ? 4 * usual : usual;
  return std::max(std::clamp(std::bit_floor(points / kUnitsToFillACard), usual, longest),
                  kLeastUnitPoints);
}

// A task takes 30 to 100 ms of a card.
uint64_t MostUnits(const Settings& settings) {
  return uint64_t{settings.processors} * (settings.device == DeviceKind::kCuda ? 256 : 4);
}

uint64_t MostPoints(const Settings& settings) {
  return DivideRoundingUp(settings.paths, kReplicates);
}

// More paths give a better rule, but all of them are kept for every date.
uint32_t FitPoints(const Contract& c, const Settings& settings) {
  constexpr uint64_t kMostOffers = 1 << 21;
  const uint64_t fitting = std::min<uint64_t>(kMostOffers / kReplicates / c.dates(), 1024);
  return std::bit_floor(std::min(std::max<uint64_t>(4 * MostPoints(settings), 64), fitting));
}

}  // namespace

uint64_t Simulator::HostBytes(const Contract& contract, const Settings& settings) {
  const uint64_t dates = std::min(contract.dates(), kMaxDates);
  // The last term is not held, but stands for the time that a formula over the dates takes.
  const uint64_t each_run = sizeof(Run) + sizeof(Sums) + dates * sizeof(double);
  return sizeof(Contract) + sizeof(Estimate) + sizeof(Row) + Pricer::kHostBytesPerRow +
         3 * Plan::HostBytes(contract) + (contract.bermudan ? dates * sizeof(Rule) : 0) +
         Estimator::CountRuns(contract.model, settings.greeks) * each_run;
}

uint64_t Simulator::SharedHostBytes(uint64_t contracts, const Settings& settings) {
  const uint64_t runs = contracts * Estimator::CountRuns(Model::kHeston, settings.greeks);
  const uint64_t units = MultiplySizes(runs, MostPoints(settings) / kLeastUnitPoints + 1);
  return std::min(units, MostUnits(settings)) * (sizeof(Pending) + 2 * sizeof(RunJob::Item));
}

Simulator::Row::Row(size_t index, Plan plan, bool greeks)
    : index(index),
      plan(std::move(plan)),
      estimator(this->plan, greeks),
      cost(this->plan.cost()),
      sums(Estimator::CountRuns(this->plan.contract().model, greeks)) {}

uint64_t Simulator::Row::units() const {
  return runs.size() * DivideRoundingUp(end_point - first_point, unit_points);
}

Simulator::Simulator(std::span<const Contract> contracts, const Settings& settings)
    : settings_(settings), results_(contracts.size()), jobs_(settings.device) {
  for (size_t i = 0; i < contracts.size(); ++i) Admit(i, contracts[i]);
  if (vanillas_.empty()) return;
  std::vector<Option> options;
  std::vector<Heston> parameters;
  for (const size_t i : vanillas_) {
    options.push_back(contracts[i].option);
    parameters.push_back(contracts[i].heston);
  }
  vanilla_book_ = contracts[0].model == Model::kHeston
                      ? std::make_unique<OwnedBook>(options, parameters)
                      : std::make_unique<OwnedBook>(options);
  pricer_ =
      std::make_unique<Pricer>(vanilla_book_->book(), PricerSettings{.greeks = settings.greeks});
}

void Simulator::Admit(size_t index, const Contract& contract) {
  Plan plan(contract);
  const Contract& c = plan.contract();
  RowStatus& status = results_[index].status = plan.Check();
  if (status != RowStatus::kOk) return;
  if (!settings_.always_simulate) {
    if (c.product == Product::kVanilla && !c.bermudan && c.option.dividends.empty())
      return vanillas_.push_back(index);
    if (const std::optional<Estimate> exact = EstimateByFormula(c, settings_.greeks)) {
      results_[index] = *exact;
      return;
    }
  }
  status = plan.PrepareToWalk();
  if (status != RowStatus::kOk) return;

  Row& row = rows_.emplace_back(index, std::move(plan), settings_.greeks);
  row.rules.resize(contract.bermudan ? contract.dates() : 0);
  row.runs.resize(row.sums.size());
  for (int i = 0; i < std::ssize(row.runs); ++i) {
    row.runs[i] = row.estimator.RunAt(i);
    row.runs[i].seed = settings_.seed;
    row.runs[i].rules = row.rules;
  }
  if (contract.bermudan) unfitted_.push_back(&row);
  BeginStage(row, settings_.target_error > 0 ? kFirstStagePoints : MostPoints(settings_));
}

Jobs Simulator::NextJobs() {
  if (pricer_) {
    Jobs jobs = pricer_->NextJobs();
    if (!jobs.empty()) return jobs;
    TakeVanillas();
  }
  jobs_.Clear();
  fits_.clear();
  AddUpWalks();
  unfitted_.empty() ? AddWalks() : AddFits();
  Jobs jobs;
  jobs_.AppendTo(jobs);
  return jobs;
}

void Simulator::TakeVanillas() {
  const Results& from = pricer_->results();
  for (size_t i = 0; i < vanillas_.size(); ++i) {
    Estimate& to = results_[vanillas_[i]];
    to.status = from.statuses[i];
    if (to.status != RowStatus::kOk) continue;
    to.method = from.methods[i];
    to.bias = 0;
    to.figures[kPrice] = {from.values[i], 0};
    for (int greek = 0; greek < kGreekCount && settings_.greeks; ++greek)
      to.figures[kDelta + greek] = {from.greeks[greek][i], 0};
  }
  pricer_.reset();
}

void Simulator::AddFits() {
  for (; !unfitted_.empty() && fits_.size() < 2 * settings_.processors; unfitted_.pop_front()) {
    Row& row = *unfitted_.front();
    Run& run = fits_.emplace_back(row.plan.RunOf(row.plan.contract()));
    run.seed = ~settings_.seed;  // so that the rule knows nothing of the paths that price it
    run.points = FitPoints(run.contract, settings_);
    jobs_.Add(kFit, {&run, 0, run.points, std::as_writable_bytes(std::span(row.rules))}, row.cost);
  }
}

void Simulator::AddWalks() {
  while (!waiting_.empty() && pending_.size() < MostUnits(settings_)) {
    Row& row = *waiting_.front();
    const uint64_t first = row.first_point + row.units_out / row.runs.size() * row.unit_points;
    const uint64_t points = std::min(row.unit_points, row.end_point - first);
    Sums& sums = pending_.emplace_back(Pending{&row}).sums;
    jobs_.Add(kWalk,
              {&row.runs[row.units_out % row.runs.size()], static_cast<uint32_t>(first),
               static_cast<uint32_t>(points), std::as_writable_bytes(std::span(sums))},
              row.cost);
    handed_out_ += row.cost * static_cast<double>(points);
    if (++row.units_out == row.units()) waiting_.pop_front();
  }
}

void Simulator::AddUpWalks() {
  for (const auto& [row, sums] : pending_) {
    Sums& total = row->sums[row->units_in % row->runs.size()];
    for (int i = 0; i < kReplicates; ++i) total[i] += sums[i];
    if (++row->units_in == row->units()) EndStage(*row);
  }
  pending_.clear();
}

void Simulator::BeginStage(Row& row, uint64_t end_point) {
  row.first_point = row.end_point;
  row.end_point = std::min(end_point, MostPoints(settings_));
  row.unit_points = UnitPoints(row.cost, row.end_point - row.first_point, settings_.device);
  row.units_out = row.units_in = 0;
  foreseen_ += row.cost * static_cast<double>(row.runs.size() * (row.end_point - row.first_point));
  waiting_.push_back(&row);
}

void Simulator::EndStage(Row& row) {
  Estimate& estimate = results_[row.index] = row.estimator.From(row.sums, row.end_point);
  const double target = settings_.target_error;
  const double excess = estimate.figures[kPrice].error / target;
  if (target == 0 || !(excess > 1)) return;
  // At best the error falls as 1 / paths, and never below the rounding.
  const auto points = static_cast<double>(row.end_point);
  if (points * excess > static_cast<double>(2 * MostPoints(settings_)) ||
      row.end_point == MostPoints(settings_) || row.estimator.rounding() >= target) {
    estimate.status = RowStatus::kTargetNotMet;
    return;
  }
  // Sobol points are balanced in powers of two.
  const double growth = std::clamp(std::pow(excess, 1.4), 2.0, 64.0);
  BeginStage(row, row.end_point * std::bit_floor(static_cast<uint64_t>(growth)));
}

}  // namespace warpcalc::pricing::paths
