#include <limits>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "client/cli/commands.h"
#include "client/cli/numbers.h"
#include "client/cli/report.h"
#include "client/cli/table.h"

namespace warpcalc::cli {
namespace {

constexpr int kRowsPerMessage = 32768;
constexpr int kDividendsPerMessage = 100'000;
constexpr size_t kDividendsPerSchedule = 256;

enum Cell : uint8_t {
  kStyle,
  kType,
  kSpot,
  kStrike,
  kRate,
  kYield,
  kVolatilityOrPrice,
  kExpiry,
  kDividends
};

std::string_view Fault(v1::PriceStatus status) {
  switch (status) {
    case v1::PRICE_STATUS_OK:
      return "";
    case v1::PRICE_STATUS_INVALID_SPOT:
      return "spot must be 0 or from 1e-30 to 1e30";
    case v1::PRICE_STATUS_INVALID_STRIKE:
      return "strike must be from 1e-30 to 1e30; or 0 unless a call has dividends";
    case v1::PRICE_STATUS_INVALID_RATE:
      return "rate must be from -10 to 10 (0.05 is 5%)";
    case v1::PRICE_STATUS_INVALID_DIVIDEND_YIELD:
      return "dividend_yield must be from -10 to 10 (0.05 is 5%)";
    case v1::PRICE_STATUS_INVALID_VOLATILITY:
      return "volatility must be from 0 to 10";
    case v1::PRICE_STATUS_VOLATILITY_TOO_HIGH:
      return "volatility is above 10; is it in percent? (0.2 is 20%)";
    case v1::PRICE_STATUS_INVALID_EXPIRY:
      return "expiry_years must be from 0 to 200";
    case v1::PRICE_STATUS_OUT_OF_RANGE:
      return "rate or dividend_yield is too large for this expiry";
    case v1::PRICE_STATUS_TOO_FEW_STEPS:
      return "the tree's probability leaves 0 to 1; raise --steps";
    case v1::PRICE_STATUS_INVALID_DIVIDENDS:
      return "dividends must have finite times and amounts of 0 or more";
    case v1::PRICE_STATUS_DIVIDENDS_NEED_AUTO:
      return "cash dividends need --method auto";
    case v1::PRICE_STATUS_NOT_CONVERGED:
      return "not converged";
    case v1::PRICE_STATUS_INVALID_PRICE:
      return "price must be 0 or more";
    case v1::PRICE_STATUS_BELOW_LOWER_BOUND:
      return "below the lower bound";
    case v1::PRICE_STATUS_ABOVE_UPPER_BOUND:
      return "above the upper bound";
    case v1::PRICE_STATUS_NOT_IDENTIFIABLE:
      return "not identifiable";
    default:
      return "refused for a reason that this client is too old to know";
  }
}

bool Is(std::string_view cell, const char* word) {
  return absl::EqualsIgnoreCase({cell.data(), cell.size()}, word);
}

// Where each schedule that a message already has is in it, by its text.
using Schedules = std::map<std::string, uint32_t, std::less<>>;

// Reads "time:amount;time:amount". Returns the schedule's number, or nothing if it is malformed.
std::optional<uint32_t> AddSchedule(std::string_view text, Schedules& known,
                                    v1::Dividends& dividends) {
  if (text.empty()) return 0;
  if (const auto found = known.find(text); found != known.end()) return found->second;
  std::vector<std::pair<double, double>> schedule;
  const std::vector<std::string> entries =
      absl::StrSplit(std::string(text), ';', absl::SkipWhitespace());
  for (const std::string& entry : entries) {
    std::pair<std::string, std::string> halves = absl::StrSplit(entry, absl::MaxSplits(':', 1));
    absl::StripAsciiWhitespace(&halves.first);
    absl::StripAsciiWhitespace(&halves.second);
    const std::optional<double> years = ParseNumber<double>(halves.first);
    const std::optional<double> amount = ParseNumber<double>(halves.second);
    if (!years || !amount || schedule.size() == kDividendsPerSchedule) return std::nullopt;
    schedule.emplace_back(*years, *amount);
  }
  for (const auto& [years, amount] : schedule) {
    dividends.add_years(years);
    dividends.add_amount(amount);
  }
  dividends.add_sizes(schedule.size());
  return known[std::string(text)] = dividends.sizes_size();
}

// Returns what is wrong with the row, if anything. It is sent regardless, to keep rows in step.
template <class Request>
std::string AddRow(const Table& table, Schedules& schedules, Request& request) {
  std::string fault;
  const auto choose = [&](Cell cell, const char* name, const char* first, const char* second) {
    if (fault.empty() && !Is(table.cell(cell), first) && !Is(table.cell(cell), second)) {
      fault = std::string(name) + " must be " + first + " or " + second;
    }
    return Is(table.cell(cell), first);
  };
  const auto number = [&](Cell cell, const char* name) {
    const std::optional<double> value = ParseNumber<double>(table.cell(cell));
    if (fault.empty() && !value) fault = std::string(name) + " is not a plain number";
    return value.value_or(std::numeric_limits<double>::quiet_NaN());
  };
  request.add_style(choose(kStyle, "style", "american", "european") ? v1::OPTION_STYLE_AMERICAN
                                                                    : v1::OPTION_STYLE_EUROPEAN);
  request.add_type(choose(kType, "type", "call", "put") ? v1::OPTION_TYPE_CALL
                                                        : v1::OPTION_TYPE_PUT);
  request.add_spot(number(kSpot, "spot"));
  request.add_strike(number(kStrike, "strike"));
  request.add_rate(number(kRate, "rate"));
  request.add_dividend_yield(number(kYield, "dividend_yield"));
  if constexpr (std::is_same_v<Request, v1::PriceRequest>) {
    request.add_volatility(number(kVolatilityOrPrice, "volatility"));
  } else {
    request.add_price(number(kVolatilityOrPrice, "price"));
  }
  request.add_expiry_years(number(kExpiry, "expiry_years"));
  const std::optional<uint32_t> schedule =
      AddSchedule(table.cell(kDividends), schedules, *request.mutable_dividends());
  request.mutable_dividends()->add_schedule(schedule.value_or(0));
  if (fault.empty() && !schedule)
    fault = "dividends must be time:amount;time:amount with at most 256 of them";
  return fault;
}

template <class Request>
absl::StatusOr<bool> ReadRows(Table& table, Request& request) {
  Schedules schedules;
  while (request.spot_size() < kRowsPerMessage &&
         request.dividends().years_size() < kDividendsPerMessage) {
    absl::StatusOr<bool> more = table.ReadRow();
    if (!more.ok()) return more;
    if (!*more) break;
    table.Sent(AddRow(table, schedules, request));
  }
  return request.spot_size() > 0;
}

using Numbers = google::protobuf::RepeatedField<double>;

template <class Response>
absl::Status AnswerRows(Table& table, const Response& response,
                        const std::vector<const Numbers*>& columns) {
  absl::Status written;
  Record results(columns.size());
  for (int row = 0; row < response.status_size(); ++row) {
    for (size_t i = 0; i < columns.size(); ++i) results[i] = FormatNumber(columns[i]->Get(row));
    written.Update(table.Answer(results, Fault(response.status(row))));
  }
  return written;
}

// `stream(table, report)` makes the call.
template <class Stream>
Outcome RunOnBook(const std::string& path, const std::string& given, const Record& results,
                  std::ostream& out, Stream stream) {
  const auto table = Table::Open(path,
                                 {{"style"},
                                  {"type"},
                                  {"spot"},
                                  {"strike"},
                                  {"rate"},
                                  {"dividend_yield"},
                                  {given},
                                  {"expiry_years"},
                                  {"dividends", false}},
                                 results, out);
  if (!table.ok()) return table.status();
  Report report;
  if (const absl::Status status = stream(**table, report); !status.ok()) return status;
  report.Print((*table)->rows(), "option");
  return (*table)->Finish();
}

}  // namespace

Outcome Run(const client::Client& client, const PriceFlags& flags, std::ostream& out) {
  // A count of steps is a wish for a tree, and must not be dropped in silence.
  const v1::PricingMethod method =
      flags.method.value_or(flags.steps ? v1::PRICING_METHOD_CRR : v1::PRICING_METHOD_UNSPECIFIED);
  Record names = {"price", "delta", "gamma", "theta", "vega", "rho"};
  if (!flags.greeks) names.resize(1);
  return RunOnBook(flags.file, "volatility", names, out, [&](Table& table, Report& report) {
    return client.PriceStream(
        [&](v1::PriceRequest& request) {
          request.set_method(method);
          request.set_greeks(flags.greeks);
          if (flags.steps) request.set_steps(*flags.steps);
          return ReadRows(table, request);
        },
        [&](const v1::PriceResponse& r) {
          report.Add(r.usage());
          std::vector columns = {&r.price(), &r.delta(), &r.gamma(),
                                 &r.theta(), &r.vega(),  &r.rho()};
          columns.resize(names.size());
          return AnswerRows(table, r, columns);
        });
  });
}

Outcome Run(const client::Client& client, const ImpliedVolFlags& flags, std::ostream& out) {
  return RunOnBook(flags.file, "price", {"implied_volatility"}, out,
                   [&](Table& table, Report& report) {
                     return client.ImpliedVolStream(
                         [&](v1::ImpliedVolRequest& request) { return ReadRows(table, request); },
                         [&](const v1::ImpliedVolResponse& response) {
                           report.Add(response.usage());
                           return AnswerRows(table, response, {&response.implied_volatility()});
                         });
                   });
}

}  // namespace warpcalc::cli
