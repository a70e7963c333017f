#include "client/cli/commands/risk/contributors.h"

#include <algorithm>
#include <cstring>

#include "client/cli/text/calendar.h"
#include "client/cpp/in_flight.h"

namespace warpcalc::cli {
namespace {

constexpr size_t kMostContributors = 12;

client::Scenarios Only(size_t scenario, const client::Scenarios& all) {
  client::Scenarios one{.list = {all.list[scenario]}};
  for (const std::vector<client::OwnShock>& shocks : all.by_underlying) {
    std::vector<client::OwnShock>& own = one.by_underlying.emplace_back();
    const auto found = std::ranges::find(shocks, scenario, &client::OwnShock::scenario);
    if (found != shocks.end()) own.push_back({0, found->shock});
  }
  return one;
}

std::string ContractOf(const v1::PriceRequest& options, int row) {
  const bool is_call = options.type(row) == v1::OPTION_TYPE_CALL;
  if (is_call && options.strike(row) == 0 && options.expiry_years(row) == 0) return "stock";
  const double days = options.expiry_years(row) * kDaysAYear;
  return absl::StrFormat("%.8g %s, %.*f days", options.strike(row), is_call ? "call" : "put",
                         days < 10 ? 1 : 0, days);
}

}  // namespace

absl::Status Contributors::Keep(const client::PositionBatch& batch) {
  WARPCALC_TRY(batches_.Push(batch.columns.SerializeAsString()));
  return batches_.Push({reinterpret_cast<const char*>(batch.row_numbers.data()),
                        batch.row_numbers.size() * sizeof(uint64_t)});
}

absl::StatusOr<bool> Contributors::TakeBack(client::PositionBatch& batch) {
  std::string bytes;
  absl::StatusOr<bool> more = batches_.PopOldest(bytes);
  if (!more.value_or(false)) return more;
  if (!batch.columns.ParseFromString(bytes))
    return absl::DataLossError("a temporary file under TMPDIR was damaged");
  WARPCALC_TRY(batches_.PopOldest(bytes).status());
  batch.row_numbers.resize(bytes.size() / sizeof(uint64_t));
  std::memcpy(batch.row_numbers.data(), bytes.data(), bytes.size());
  return true;
}

absl::StatusOr<std::vector<Contributor>> Contributors::Find(const RiskResults& results,
                                                            size_t scenario,
                                                            const Context& context) {
  client::InFlight<client::PositionBatch> sent;
  const auto source = [&](client::PositionBatch& batch) {
    absl::StatusOr<bool> more = TakeBack(batch);
    sent.Sent(batch, batch.row_numbers.size());
    return more;
  };
  std::vector<Contributor> largest;
  const auto sink = [&](const client::GroupRisk& position) {
    const double pnl = position.pnl[0];
    const auto place = std::ranges::find_if(
        largest, [&](const Contributor& other) { return std::fabs(other.pnl) < std::fabs(pnl); });
    if (std::fabs(pnl) > 0 && place - largest.begin() < ptrdiff_t{kMostContributors}) {
      const auto& [columns, lines] = *sent.oldest();
      const int row = static_cast<int>(sent.answered());
      largest.insert(place, {lines[row], columns.group(row), columns.underlying(row),
                             ContractOf(columns.options(), row), columns.quantity(row), pnl});
      if (largest.size() > kMostContributors) largest.pop_back();
    }
    sent.Answered(1);
    return absl::OkStatus();
  };
  double done = 0;
  const auto progress = [&](const v1::Usage& /*usage*/, uint64_t positions) {
    done += static_cast<double>(positions);
    context.console.ShowProgress(done / static_cast<double>(results.feed.positions()),
                                 "finding the largest contributors");
  };
  WARPCALC_TRY(client::RiskOfEachPosition(
      context.client, source, Only(scenario, results.set.scenarios), sink, {.progress = progress}));
  return largest;
}

}  // namespace warpcalc::cli
