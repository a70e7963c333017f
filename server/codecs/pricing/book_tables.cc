#include "server/codecs/pricing/book_tables.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "gpu/core/error.h"
#include "server/codecs/common/columns.h"

namespace warpcalc::server {
namespace {

using pricing::CurvePoint;

// How a message's fields are cut into lists.
struct Lists {
  std::string_view field;
  std::vector<ColumnSize> values;  // which must all be as long as the first
  std::span<const uint32_t> sizes;
  uint32_t most_size;
  std::string_view choice_name;
  std::span<const uint32_t> choice;
  uint32_t least_size = 0;
  uint32_t least_choice = 0;
};

absl::Status CheckRange(const Lists& lists, std::string_view name, std::span<const uint32_t> values,
                        uint32_t least, uint64_t most) {
  const auto bad = std::ranges::find_if(values, [&](uint32_t v) { return v < least || v > most; });
  if (bad == values.end()) return absl::OkStatus();
  return InvalidField(absl::StrCat(std::string(lists.field), ".", std::string(name), "[",
                                   bad - values.begin(), "]"),
                      absl::StrCat(*bad), absl::StrCat(least, " to ", most));
}

// Calls `read` with each list's range, if the sizes and the choices are sound.
template <class Read>
absl::Status ForEachList(const Lists& lists, Read read) {
  const std::string prefix = std::string(lists.field) + ".";
  const auto count = static_cast<uint32_t>(lists.values[0].size);
  const std::string expected = absl::StrCat(count, " as in ", std::string(lists.values[0].name));
  for (const ColumnSize& other : lists.values) {
    if (other.size != count)
      return InvalidField(prefix + std::string(other.name), absl::StrCat(other.size, " values"),
                          expected);
  }
  const std::span<const uint32_t> sizes =
      lists.sizes.empty() && count > 0 ? std::span(&count, 1) : lists.sizes;
  WARPCALC_RETURN_IF_ERROR(CheckRange(lists, "sizes", sizes, lists.least_size, lists.most_size));
  uint64_t total = 0;
  for (const uint32_t size : sizes) total += size;
  if (total != count)
    return InvalidField(prefix + "sizes", absl::StrCat("a total of ", total), expected);
  WARPCALC_RETURN_IF_ERROR(
      CheckRange(lists, lists.choice_name, lists.choice, lists.least_choice, sizes.size()));

  int first = 0;
  for (const uint32_t size : sizes) {
    const int end = first + static_cast<int>(size);
    WARPCALC_RETURN_IF_ERROR(read(first, end));
    first = end;
  }
  return absl::OkStatus();
}

absl::Status AddPoint(std::string_view field, const v1::Curves& given, int i,
                      std::vector<CurvePoint>& curve) {
  const double years = given.years(i);
  const double rate = given.rate(i);
  const auto invalid = [&](const char* name, double value, const std::string& expected) {
    return InvalidField(absl::StrCat(std::string(field), ".", name, "[", i, "]"),
                        absl::StrCat(value), expected);
  };
  const std::string range = absl::StrCat(-pricing::kMaxRate, " to ", pricing::kMaxRate);
  if (!(years >= 0 && years <= pricing::kMaxYears))
    return invalid("years", years, absl::StrCat("0 to ", pricing::kMaxYears));
  if (!(std::fabs(rate) <= pricing::kMaxRate)) return invalid("rate", rate, range);
  const CurvePoint before = curve.empty() ? CurvePoint{} : curve.back();
  if (!curve.empty() && years <= before.years) {
    return invalid("years", years,
                   absl::StrCat("more than the ", before.years,
                                " before it: sort a curve by time, and give each time once"));
  }
  const CurvePoint point = pricing::NextPoint(before, years, rate);
  if (!(std::fabs(point.forward) <= pricing::kMaxRate)) {
    return invalid("rate", rate,
                   absl::StrCat("one that makes the forward rate from the point before ", range,
                                ", not ", point.forward));
  }
  if (before.years == 0) curve.clear();  // a rate for no time has no effect beside another
  curve.push_back(point);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<pricing::OwnedTable<pricing::Dividend>> ReadSchedules(const v1::Dividends& given) {
  const Lists lists{.field = "dividends",
                    .values = {{"years", given.years_size()}, {"amount", given.amount_size()}},
                    .sizes = SpanOf(given.sizes()),
                    .most_size = pricing::kMaxDividends,
                    .choice_name = "schedule",
                    .choice = SpanOf(given.schedule())};
  pricing::OwnedTable<pricing::Dividend> table;
  std::vector<pricing::Dividend> schedule;
  const auto read = [&](int first, int end) {
    schedule.clear();
    for (int i = first; i < end; ++i) schedule.push_back({given.years(i), given.amount(i)});
    table.Add(std::span(schedule).first(pricing::Tidy(schedule)));
    return absl::OkStatus();
  };
  WARPCALC_RETURN_IF_ERROR(ForEachList(lists, read));
  return table;
}

absl::StatusOr<pricing::OwnedTable<CurvePoint>> ReadCurves(std::string_view field,
                                                           const v1::Curves& given) {
  const Lists lists{.field = field,
                    .values = {{"years", given.years_size()}, {"rate", given.rate_size()}},
                    .sizes = SpanOf(given.sizes()),
                    .most_size = pricing::kMaxCurvePoints,
                    .choice_name = "curve",
                    .choice = SpanOf(given.curve()),
                    .least_size = 1,
                    .least_choice = 1};
  pricing::OwnedTable<CurvePoint> table;
  std::vector<CurvePoint> curve;
  const auto read = [&](int first, int end) {
    curve.clear();
    for (int i = first; i < end; ++i) WARPCALC_RETURN_IF_ERROR(AddPoint(field, given, i, curve));
    table.Add(curve);
    return absl::OkStatus();
  };
  WARPCALC_RETURN_IF_ERROR(ForEachList(lists, read));
  return table;
}

absl::StatusOr<pricing::OwnedTable<double>> ReadDateLists(const v1::DateLists& given) {
  const Lists lists{.field = "date_lists",
                    .values = {{"years", given.years_size()}},
                    .sizes = SpanOf(given.sizes()),
                    .most_size = pricing::paths::kMaxDates,
                    .choice_name = "list",
                    .choice = SpanOf(given.list())};
  pricing::OwnedTable<double> table;
  const auto read = [&](int first, int end) {
    table.Add(SpanOf(given.years()).subspan(first, end - first));
    return absl::OkStatus();
  };
  WARPCALC_RETURN_IF_ERROR(ForEachList(lists, read));
  return table;
}

absl::StatusOr<OwnedBaskets> ReadBaskets(const v1::Baskets& given) {
  const Lists lists{.field = "baskets",
                    .values = {{"spot", given.spot_size()},
                               {"dividend_yield", given.dividend_yield_size()},
                               {"volatility", given.volatility_size()},
                               {"weight", given.weight_size()}},
                    .sizes = SpanOf(given.sizes()),
                    .most_size = pricing::paths::kMaxAssets,
                    .choice_name = "basket",
                    .choice = SpanOf(given.basket()),
                    .least_size = 1};
  const absl::Status mismatch =
      InvalidField("baskets.correlation", absl::StrCat(given.correlation_size(), " values"),
                   "n times n for each basket of n assets");
  OwnedBaskets baskets;
  std::span<const double> correlations = SpanOf(given.correlation());
  std::vector<pricing::paths::Asset> assets;
  const auto read = [&](int first, int end) {
    assets.clear();
    for (int i = first; i < end; ++i)
      assets.push_back(
          {given.spot(i), given.dividend_yield(i), given.volatility(i), given.weight(i)});
    const size_t entries = assets.size() * assets.size();
    if (correlations.size() < entries) return absl::Status(mismatch);
    baskets.assets.Add(assets);
    baskets.correlations.Add(correlations.first(entries));
    correlations = correlations.subspan(entries);
    return absl::OkStatus();
  };
  WARPCALC_RETURN_IF_ERROR(ForEachList(lists, read));
  if (!correlations.empty()) return mismatch;
  return baskets;
}

}  // namespace warpcalc::server
