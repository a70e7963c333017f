#include "server/codecs/pricing/book_tables.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "gpu/core/error.h"
#include "server/codecs/common/columns.h"

namespace warpcalc::server {
namespace {

using pricing::CurvePoint;

// How a message's `years` and one more field are cut into lists.
struct Lists {
  std::string_view field;
  int years;
  std::string_view values_name;
  int values;
  std::span<const uint32_t> sizes;
  uint32_t most_size;
  std::string_view choice_name;
  std::span<const uint32_t> choice;
  uint32_t least;  // of a size, and of a choice
};

absl::Status CheckRange(const Lists& lists, std::string_view name, std::span<const uint32_t> values,
                        uint64_t most) {
  const auto bad =
      std::ranges::find_if(values, [&](uint32_t v) { return v < lists.least || v > most; });
  if (bad == values.end()) return absl::OkStatus();
  return InvalidField(absl::StrCat(std::string(lists.field), ".", std::string(name), "[",
                                   bad - values.begin(), "]"),
                      absl::StrCat(*bad), absl::StrCat(lists.least, " to ", most));
}

// Calls `read` with each list's range, if the sizes and the choices are sound.
template <class Read>
absl::Status ForEachList(const Lists& lists, Read read) {
  const std::string prefix = std::string(lists.field) + ".";
  const auto count = static_cast<uint32_t>(lists.years);
  const std::string expected = absl::StrCat(count, " as in years");
  if (lists.values != lists.years)
    return InvalidField(prefix + std::string(lists.values_name),
                        absl::StrCat(lists.values, " values"), expected);
  const std::span<const uint32_t> sizes =
      lists.sizes.empty() && count > 0 ? std::span(&count, 1) : lists.sizes;
  WARPCALC_RETURN_IF_ERROR(CheckRange(lists, "sizes", sizes, lists.most_size));
  uint64_t total = 0;
  for (const uint32_t size : sizes) total += size;
  if (total != count)
    return InvalidField(prefix + "sizes", absl::StrCat("a total of ", total), expected);
  WARPCALC_RETURN_IF_ERROR(CheckRange(lists, lists.choice_name, lists.choice, sizes.size()));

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
                    .years = given.years_size(),
                    .values_name = "amount",
                    .values = given.amount_size(),
                    .sizes = SpanOf(given.sizes()),
                    .most_size = pricing::kMaxDividends,
                    .choice_name = "schedule",
                    .choice = SpanOf(given.schedule()),
                    .least = 0};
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
                    .years = given.years_size(),
                    .values_name = "rate",
                    .values = given.rate_size(),
                    .sizes = SpanOf(given.sizes()),
                    .most_size = pricing::kMaxCurvePoints,
                    .choice_name = "curve",
                    .choice = SpanOf(given.curve()),
                    .least = 1};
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

}  // namespace warpcalc::server
