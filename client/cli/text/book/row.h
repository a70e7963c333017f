#pragma once

#include <string>
#include <string_view>

#include "client/cli/text/book/curves.h"

namespace warpcalc::cli {

// One option of a book.
struct BookRow {
  bool american = false;
  bool call = false;
  double spot = 0;
  double strike = 0;
  double rate = 0;
  double dividend_yield = 0;
  double volatility_or_price = 0;
  double expiry_years = 0;
  Points dividends;
  // In place of the flat values. They last as long as the BookReader.
  const Points* rate_curve = nullptr;
  const Points* dividend_yield_curve = nullptr;
  std::string fault;  // why the row cannot be priced, if so

  // Only the first fault is kept.
  void Fail(std::string_view why) {
    if (fault.empty()) fault = why;
  }
};

}  // namespace warpcalc::cli
