#include "tests/support/requests.h"

namespace warpcalc::testing {

v1::PriceRequest PriceRequestOf(std::span<const pricing::Option> book) {
  v1::PriceRequest request;
  for (const pricing::Option& option : book) {
    request.add_style(option.american ? v1::OPTION_STYLE_AMERICAN : v1::OPTION_STYLE_EUROPEAN);
    request.add_type(option.call ? v1::OPTION_TYPE_CALL : v1::OPTION_TYPE_PUT);
    request.add_spot(option.spot);
    request.add_strike(option.strike);
    request.add_rate(option.rate);
    request.add_dividend_yield(option.dividend_yield);
    request.add_volatility(option.volatility);
    request.add_expiry_years(option.expiry_years);
  }
  return request;
}

}  // namespace warpcalc::testing
