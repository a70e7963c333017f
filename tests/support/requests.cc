#include "tests/support/requests.h"

#include <random>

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

v1::BigintRequest BigintRowsOf(v1::BigintOp op, int rows, int bytes) {
  std::minstd_rand random(1);
  v1::BigintRequest request;
  request.add_op(op);
  for (v1::Integers* column : {request.mutable_a(), request.mutable_b(), request.mutable_m()}) {
    for (int row = 0; row < (column == &request.a() ? rows : 1); ++row) {
      column->add_sizes(bytes);
      for (int i = 0; i < bytes; ++i)
        *column->mutable_magnitudes() += static_cast<char>(random() | 0x81);
    }
  }
  if (op == v1::BIGINT_OP_MUL) request.clear_m();
  return request;
}

}  // namespace warpcalc::testing
