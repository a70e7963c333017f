#include "client/cli/commands/book/faults.h"

#include <cmath>
#include <utility>

#include "absl/strings/ascii.h"
#include "client/cli/text/book/fields.h"
#include "client/cli/text/errors.h"
#include "client/cpp/tables.h"
#include "google/protobuf/reflection.h"

namespace warpcalc::cli {
namespace {

double HighestVolatility(v1::Model model) { return model == v1::MODEL_BACHELIER ? 1e30 : 10; }

// Some rows of every column that both requests have. Schedules and curves stay whole, and only the
// column that chooses among them is cut down.
v1::PriceRequest RowsOf(const v1::ImpliedVolRequest& from, const std::vector<int>& rows) {
  v1::PriceRequest to;
  to.set_model(from.model());
  const auto take = [&](const auto& column, auto&& into) {
    into.Clear();
    for (const int row : rows) {
      if (!column.empty()) into.Add(column.Get(row));
    }
  };
  take(from.style(), *to.mutable_style());
  take(from.type(), *to.mutable_type());
  for (int i = 0; i < v1::ImpliedVolRequest::descriptor()->field_count(); ++i) {
    const auto* const source = v1::ImpliedVolRequest::descriptor()->field(i);
    const auto* const target = v1::PriceRequest::descriptor()->FindFieldByName(source->name());
    if (target == nullptr || !source->is_repeated() ||
        source->type() != google::protobuf::FieldDescriptor::TYPE_DOUBLE)
      continue;
    take(v1::ImpliedVolRequest::GetReflection()->GetRepeatedFieldRef<double>(from, source),
         v1::PriceRequest::GetReflection()->GetMutableRepeatedFieldRef<double>(&to, target));
  }
  const auto take_tables = [&](auto tables, auto& into) {
    into = tables;
    take(client::PlacesOf(tables), client::PlacesOf(into));
  };
  take_tables(from.dividends(), *to.mutable_dividends());
  if (from.has_rate_curves()) take_tables(from.rate_curves(), *to.mutable_rate_curves());
  if (from.has_dividend_yield_curves())
    take_tables(from.dividend_yield_curves(), *to.mutable_dividend_yield_curves());
  return to;
}

std::string_view FaultOfField(v1::PriceStatus status) {
  const std::string name = absl::AsciiStrToLower(v1::PriceStatus_Name(status));
  constexpr std::string_view kPrefix = "price_status_invalid_";
  for (const BookField& field : kBookFields) {
    if (name.starts_with(kPrefix) && std::string_view(name).substr(kPrefix.size()) == field.name &&
        !field.if_invalid.empty())
      return field.if_invalid;
  }
  return "refused for a reason that this client is too old to know";
}

// Bachelier's model has ranges of its own.
std::string_view FaultOfNormalField(v1::PriceStatus status) {
  switch (status) {
    case v1::PRICE_STATUS_INVALID_SPOT:
      return "spot must be 0 or from 1e-30 to 1e30 in size";
    case v1::PRICE_STATUS_INVALID_STRIKE:
      return "strike must be 0 or from 1e-30 to 1e30 in size";
    case v1::PRICE_STATUS_INVALID_VOLATILITY:
      return "volatility must be from 0 to 1e30";
    default:
      return FaultOfField(status);
  }
}

}  // namespace

std::string_view Fault(v1::PriceStatus status, v1::Model model) {
  switch (status) {
    case v1::PRICE_STATUS_OK:
      return "";
    case v1::PRICE_STATUS_VOLATILITY_TOO_HIGH:
      return "volatility is above 10; is it in percent? (0.2 is 20%)";
    case v1::PRICE_STATUS_OUT_OF_RANGE:
      return "rate or dividend_yield is too large for this expiry";
    case v1::PRICE_STATUS_TOO_FEW_STEPS:
      return "the tree's probability leaves 0 to 1; raise --steps";
    case v1::PRICE_STATUS_DIVIDENDS_NEED_AUTO:
      return "cash dividends need --method auto";
    case v1::PRICE_STATUS_NOT_CONVERGED:
      return "not converged";
    case v1::PRICE_STATUS_BELOW_LOWER_BOUND:
      return "below the lower bound";
    case v1::PRICE_STATUS_ABOVE_UPPER_BOUND:
      return "above the upper bound";
    case v1::PRICE_STATUS_NOT_IDENTIFIABLE:
      return "not identifiable";
    case v1::PRICE_STATUS_AMERICAN_NOT_IN_MODEL:
      return "this model prices only Europeans";
    case v1::PRICE_STATUS_DIVIDENDS_NOT_IN_MODEL:
      return "this model takes no cash dividends";
    case v1::PRICE_STATUS_YIELD_NOT_IN_MODEL:
      return "a future has no yield; dividend_yield must be 0 or equal to rate";
    default:
      return model == v1::MODEL_BACHELIER ? FaultOfNormalField(status) : FaultOfField(status);
  }
}

std::string_view FaultOfSimulation(v1::PriceStatus status) {
  switch (status) {
    case v1::PRICE_STATUS_INVALID_SPOT:
      return "spot must be from 1e-30 to 1e30";
    case v1::PRICE_STATUS_VOLATILITY_TOO_HIGH:
      return "volatility is too high to simulate; is it in percent? (0.2 is 20%)";
    case v1::PRICE_STATUS_OUT_OF_RANGE:
      return "a rate, an amount or a parameter of the model is too large to simulate";
    case v1::PRICE_STATUS_DIVIDENDS_NOT_IN_MODEL:
      return "cash dividends cannot be simulated with this product and model";
    case v1::PRICE_STATUS_YIELD_NOT_IN_MODEL:
      return "a product on several assets takes no yield curve";
    case v1::PRICE_STATUS_INVALID_STYLE:
      return "style must be european, or bermudan for a vanilla or a product on several assets";
    case v1::PRICE_STATUS_INVALID_DATES:
      return "dates must rise from after today to at most the expiry, and be within the server's "
             "limit";
    case v1::PRICE_STATUS_INVALID_BARRIER:
      return "barrier must be from 1e-30 to 1e30";
    case v1::PRICE_STATUS_INVALID_CASH:
      return "cash must be above 0, and rebate 0 or more";
    case v1::PRICE_STATUS_INVALID_HISTORY:
      return "running_extreme and running_average must be 0 or more, and an average goes with "
             "past_fixings";
    case v1::PRICE_STATUS_INVALID_ASSETS:
      return "several assets need --model black-scholes, and finite weights that are not all 0";
    case v1::PRICE_STATUS_INVALID_CORRELATION:
      return "correlation must be symmetric and positive semidefinite, with ones on its diagonal";
    case v1::PRICE_STATUS_TARGET_NOT_MET:
      return kTargetNotMet;
    default:
      return Fault(status);
  }
}

absl::StatusOr<std::vector<std::string>> Faults(const client::Client& client,
                                                const v1::ImpliedVolRequest& request, int first,
                                                const v1::ImpliedVolResponse& reply) {
  if (reply.status_size() > request.spot_size() - first)
    return absl::InternalError("the server answered more rows than were sent");
  std::vector<std::string> faults;
  std::vector<int> outside;
  std::vector<double> volatilities;  // at which the option is worth its bound
  for (int row = 0; row < reply.status_size(); ++row) {
    faults.emplace_back(Fault(reply.status(row), request.model()));
    const bool below = reply.status(row) == v1::PRICE_STATUS_BELOW_LOWER_BOUND;
    if (!below && reply.status(row) != v1::PRICE_STATUS_ABOVE_UPPER_BOUND) continue;
    outside.push_back(first + row);
    volatilities.push_back(below ? 0 : HighestVolatility(request.model()));
  }
  if (outside.empty()) return faults;

  bool sent = false;
  auto row = outside.begin();
  WARPCALC_TRY(client.PriceStream(
      [&](v1::PriceRequest& bounds) {
        if (std::exchange(sent, true)) return false;
        bounds = RowsOf(request, outside);
        bounds.mutable_volatility()->Add(volatilities.begin(), volatilities.end());
        return true;
      },
      [&](const v1::PriceResponse& bounds) {
        for (int i = 0; i < bounds.price_size() && row != outside.end(); ++i, ++row) {
          if (!std::isnan(bounds.price(i)))
            absl::StrAppendFormat(&faults[*row - first], " of %.8g", bounds.price(i));
        }
        return absl::OkStatus();
      }));
  return faults;
}

}  // namespace warpcalc::cli
