#include "client/cpp/workloads/risk_chunks.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "absl/strings/str_format.h"
#include "client/cpp/columns.h"
#include "client/cpp/tables.h"

namespace warpcalc::client {
namespace {

using google::protobuf::RepeatedField;

// Rows times scenarios. Where each position is a group, a chunk's replies hold that many sums.
constexpr size_t kMostValuations = size_t{1} << 22;
constexpr size_t kMostUngroupedValuations = size_t{1} << 19;

struct ShockKind {
  const char* name;
  double Shock::* member;
  RepeatedField<double>* (v1::Scenarios::*list)();
};

constexpr ShockKind kShockKinds[] = {
    {"spot_return", &Shock::spot_return, &v1::Scenarios::mutable_spot_return},
    {"vol_shift", &Shock::vol_shift, &v1::Scenarios::mutable_vol_shift},
    {"rate_shift", &Shock::rate_shift, &v1::Scenarios::mutable_rate_shift},
    {"days", &Shock::days, &v1::Scenarios::mutable_days}};

// Whether `test(scenario, shock)` holds for any shock.
template <class Test>
bool AnyShock(const Scenarios& scenarios, const Test& test) {
  for (size_t scenario = 0; scenario < scenarios.list.size(); ++scenario) {
    if (test(scenario, scenarios.list[scenario].shock)) return true;
  }
  return std::ranges::any_of(scenarios.by_underlying, [&](const std::vector<OwnShock>& own) {
    return std::ranges::any_of(own, [&](const auto& one) { return test(one.scenario, one.shock); });
  });
}

// Shows `visit` each column but `underlying`: its name, and a function that finds it in a request.
template <class Visit>
void VisitColumns(const Visit& visit) {
  const auto of_options = [&](const char* name, auto field) {
    visit(name, [=](v1::RiskRequest& in) -> auto& { return *(in.mutable_options()->*field)(); });
  };
  internal::VisitColumns<v1::PriceRequest>(
      {}, [&](const char* name, auto, auto field, bool) { of_options(name, field); });
  of_options("volatility", &v1::PriceRequest::mutable_volatility);
  visit("quantity", [](v1::RiskRequest& in) -> auto& { return *in.mutable_quantity(); });
  visit("multiplier", [](v1::RiskRequest& in) -> auto& { return *in.mutable_multiplier(); });
  visit("group", [](v1::RiskRequest& in) -> auto& { return *in.mutable_group(); });
}

template <class T>
size_t RowsIn(RepeatedField<T>& column) {
  return column.size();
}

template <class Tables>
size_t RowsIn(Tables& tables) {
  return PlacesOf(tables).size();
}

template <class T>
bool IsSound(RepeatedField<T>& /*column*/) {
  return true;
}

// Whether its sizes and places lead to points that it has.
template <class Tables>
bool IsSound(Tables& tables) {
  const auto& sizes = tables.sizes();
  const auto exists = [&](int64_t place) { return place <= sizes.size(); };
  return sizes.empty() ||
         (std::accumulate(sizes.begin(), sizes.end(), int64_t{0}) == tables.years_size() &&
          ValuesOf(tables).size() == tables.years_size() &&
          std::ranges::all_of(PlacesOf(tables), exists));
}

// `to()` gives the chunk's column, which is left out if there is nothing to put in it.
template <class T, class To>
void Take(RepeatedField<T>& from, std::span<const int> rows, const To& to) {
  if (from.size() <= 1) return to().CopyFrom(from);
  RepeatedField<T>& column = to();
  column.Reserve(static_cast<int>(rows.size()));
  for (const int row : rows) column.Add(from[row]);
}

// Only the schedules or curves that the rows have are taken along.
template <class Tables, class To>
void Take(Tables& from, std::span<const int> rows, const To& to) {
  if (from.years().empty() && ValuesOf(from).empty() && PlacesOf(from).empty()) return;
  Tables& tables = to();
  const bool keeps_all = from.sizes().empty() || PlacesOf(from).empty();
  if (keeps_all) tables = from;
  PlacesOf(tables).Clear();
  Take(PlacesOf(from), rows, [&]() -> auto& { return PlacesOf(tables); });
  if (keeps_all) return;

  std::vector<uint32_t> ends(from.sizes_size() + 1);  // by place, like the next
  std::vector<uint32_t> new_places(ends.size());
  std::inclusive_scan(from.sizes().begin(), from.sizes().end(), ends.begin() + 1);
  for (uint32_t& place : PlacesOf(tables)) {
    if (place > 0 && new_places[place] == 0) {
      const uint32_t first = ends[place - 1];
      tables.mutable_years()->Add(from.years().begin() + first, from.years().begin() + ends[place]);
      ValuesOf(tables).Add(ValuesOf(from).begin() + first, ValuesOf(from).begin() + ends[place]);
      tables.add_sizes(ends[place] - first);
      new_places[place] = tables.sizes_size();
    }
    place = new_places[place];
  }
}

}  // namespace

RiskChunks::RiskChunks(const Source<PositionBatch>& source, const Scenarios& scenarios,
                       Grouping grouping)
    : source_(source), scenarios_(scenarios), grouping_(grouping) {
  for (size_t kind = 0; kind < std::size(kShockKinds); ++kind) {
    const auto member = kShockKinds[kind].member;
    if (AnyShock(scenarios, [&](size_t, const Shock& shock) { return shock.*member != 0; }))
      used_shocks_.push_back(kind);
  }
}

absl::Status RiskChunks::CheckScenarios() const {
  const size_t count = scenarios_.list.size();
  std::string fault;
  if (count > kMostScenarios)
    fault = absl::StrFormat("scenarios: got %d, expected at most %d", count, kMostScenarios);
  AnyShock(scenarios_, [&](size_t scenario, const Shock& shock) {
    if (scenario >= count) {
      fault = absl::StrFormat("by_underlying: got scenario %d, expected below %d", scenario, count);
      return true;
    }
    for (const auto& [name, member, list] : kShockKinds) {
      const bool is_days = member == &Shock::days;
      if (std::isfinite(shock.*member) && !(is_days && shock.days < 0)) continue;
      fault = absl::StrFormat("%s: got %g in scenario %s, expected a finite number%s", name,
                              shock.*member, scenarios_.list[scenario].name,
                              is_days ? " of 0 or more" : "");
    }
    return !fault.empty();
  });
  return fault.empty() ? absl::OkStatus() : absl::InvalidArgumentError(fault);
}

absl::Status CheckRiskModel(v1::Model model) {
  if (model == v1::MODEL_UNSPECIFIED || model == v1::MODEL_BLACK_SCHOLES) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrFormat("model: got %s, expected MODEL_BLACK_SCHOLES, as risk has no other model",
                      v1::Model_Name(model)));
}

absl::Status RiskChunks::StartBatch() {
  if (absl::Status status = CheckRiskModel(batch_.columns.options().model()); !status.ok())
    return status;
  if (batch_.columns.has_scenarios())
    return absl::InvalidArgumentError("scenarios: a batch of positions may have none of its own");
  std::vector<Column<v1::RiskRequest>> columns = {
      {"underlying", RowsIn(*batch_.columns.mutable_underlying()), /*required=*/false}};
  const char* unsound = nullptr;
  VisitColumns([&](const char* name, const auto& column_of) {
    columns.push_back({name, RowsIn(column_of(batch_.columns)), /*required=*/false});
    if (!IsSound(column_of(batch_.columns))) unsound = name;
  });
  if (unsound != nullptr)
    return absl::InvalidArgumentError(std::string(unsound) +
                                      ": its sizes, points and rows disagree");
  const absl::StatusOr<size_t> rows = CountRows(columns);
  if (!rows.ok()) return rows.status();
  if (!batch_.row_numbers.empty() && batch_.row_numbers.size() != *rows) {
    return absl::InvalidArgumentError(absl::StrFormat("row_numbers: got %d values, expected %d",
                                                      batch_.row_numbers.size(), *rows));
  }

  rows_before_ += order_.size();
  order_.resize(*rows);
  std::iota(order_.begin(), order_.end(), 0);
  sent_ = 0;
  if (grouping_ == Grouping::kAsGiven && !scenarios_.by_underlying.empty()) {
    std::ranges::stable_sort(order_, {}, [&](int row) {
      const std::span<const OwnShock> own = OwnShocksOf(row);
      return own.empty() ? -1 : int64_t{UnderlyingOf(row)};
    });
  }
  return absl::OkStatus();
}

uint32_t RiskChunks::UnderlyingOf(int row) const {
  const RepeatedField<uint32_t>& column = batch_.columns.underlying();
  return column.empty() ? 0 : column[column.size() == 1 ? 0 : row];
}

std::span<const OwnShock> RiskChunks::OwnShocksOf(int row) const {
  const uint32_t underlying = UnderlyingOf(row);
  if (underlying >= scenarios_.by_underlying.size() || used_shocks_.empty()) return {};
  return scenarios_.by_underlying[underlying];
}

// Appends one underlying's values to each list.
void RiskChunks::AddShocks(std::span<const OwnShock> own, v1::Scenarios& to) const {
  for (const size_t kind : used_shocks_) {
    const auto member = kShockKinds[kind].member;
    RepeatedField<double>& list = *(to.*kShockKinds[kind].list)();
    const int first = list.size();
    for (const Scenario& scenario : scenarios_.list) list.Add(scenario.shock.*member);
    for (const auto& [scenario, shock] : own)
      list[first + static_cast<int>(scenario)] = shock.*member;
  }
}

absl::StatusOr<bool> RiskChunks::Next(v1::RiskRequest& chunk, std::vector<uint64_t>& row_numbers) {
  while (sent_ == order_.size()) {
    absl::StatusOr<bool> more = source_(batch_ = {});
    if (!more.value_or(false)) return more;
    if (absl::Status status = StartBatch(); !status.ok()) return status;
  }
  const size_t count = scenarios_.list.size();
  const bool ungrouped = grouping_ == Grouping::kEachPosition;
  const size_t valuations = ungrouped ? kMostUngroupedValuations : kMostValuations;
  const size_t most_rows =
      std::clamp<size_t>(valuations / std::max<size_t>(count, 1), 1, Chunk::kMostRows);
  const size_t bytes_of_underlying = used_shocks_.size() * count * sizeof(double);

  // Underlyings with no shocks of their own have a null key, and share one place in the lists.
  std::map<const OwnShock*, uint32_t> places;
  const size_t first = sent_;
  for (; sent_ < std::min(first + most_rows, order_.size()); ++sent_) {
    const int row = order_[sent_];
    const std::span<const OwnShock> own = OwnShocksOf(row);
    const OwnShock* const key = own.empty() ? nullptr : own.data();
    if (!places.contains(key)) {
      if (!places.empty() && (places.size() + 1) * bytes_of_underlying > Chunk::kEnoughBytes) break;
      places.emplace(key, places.size());
      AddShocks(own, *chunk.mutable_scenarios());
    }
    chunk.add_underlying(places[key]);
    row_numbers.push_back(batch_.row_numbers.empty() ? rows_before_ + row
                                                     : batch_.row_numbers[row]);
  }
  chunk.mutable_scenarios()->set_count(count);

  const auto rows = std::span(order_).subspan(first, sent_ - first);
  VisitColumns([&](const char* /*name*/, const auto& column_of) {
    Take(column_of(batch_.columns), rows, [&]() -> auto& { return column_of(chunk); });
  });
  chunk.mutable_options()->set_method(batch_.columns.options().method());
  if (ungrouped) {
    chunk.clear_group();
    for (size_t row = 0; row < rows.size(); ++row) chunk.add_group(row);
  }
  return true;
}

}  // namespace warpcalc::client
