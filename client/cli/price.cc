#include <limits>

#include "absl/strings/match.h"
#include "client/cli/commands.h"
#include "client/cli/numbers.h"
#include "client/cli/report.h"
#include "client/cli/table.h"

namespace warpcalc::cli {
namespace {

constexpr int kRowsPerMessage = 32768;

enum Cell : uint8_t {
  kStyle,
  kType,
  kSpot,
  kStrike,
  kRate,
  kYield,
  kVolatility,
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
      return "strike must be 0 or from 1e-30 to 1e30";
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
    default:
      return "refused for a reason that this client is too old to know";
  }
}

bool Is(std::string_view cell, const char* word) {
  return absl::EqualsIgnoreCase({cell.data(), cell.size()}, word);
}

// Returns what is wrong with the row, if anything. It is sent regardless, to keep rows in step.
std::string AddRow(const Table& table, v1::PriceRequest& request) {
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
  request.add_volatility(number(kVolatility, "volatility"));
  request.add_expiry_years(number(kExpiry, "expiry_years"));
  if (fault.empty() && !table.cell(kDividends).empty()) fault = "cash dividends are not supported";
  return fault;
}

}  // namespace

Outcome Run(const client::Client& client, const PriceFlags& flags, std::ostream& out) {
  const auto opened = Table::Open(flags.file,
                                  {{"style"},
                                   {"type"},
                                   {"spot"},
                                   {"strike"},
                                   {"rate"},
                                   {"dividend_yield"},
                                   {"volatility"},
                                   {"expiry_years"},
                                   {"dividends", false}},
                                  {"price"}, out);
  if (!opened.ok()) return opened.status();
  Table& table = **opened;

  Report report;
  const absl::Status status = client.PriceStream(
      [&](v1::PriceRequest& request) -> absl::StatusOr<bool> {
        request.set_method(flags.method);
        if (flags.steps) request.set_steps(*flags.steps);
        while (request.spot_size() < kRowsPerMessage) {
          absl::StatusOr<bool> more = table.ReadRow();
          if (!more.ok()) return more;
          if (!*more) break;
          table.Sent(AddRow(table, request));
        }
        return request.spot_size() > 0;
      },
      [&](const v1::PriceResponse& response) {
        report.Add(response.usage());
        absl::Status written;
        for (int row = 0; row < response.price_size(); ++row) {
          const std::string price = FormatNumber(response.price(row));
          written.Update(table.Answer({&price, 1}, Fault(response.status(row))));
        }
        return written;
      });
  if (!status.ok()) return status;
  report.Print(table.rows(), "option");
  return table.Finish();
}

}  // namespace warpcalc::cli
