#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "client/cli/text/book/curves.h"
#include "client/cli/text/book/fields.h"

namespace warpcalc::cli {

// One option of a book.
struct BookRow {
  using Numbers = std::array<double, std::size(kBookFields)>;

  bool american = false;
  bool call = false;
  Numbers numbers{};  // by the place of each field that holds one
  double expiry_years = 0;
  Points dividends;
  // In place of the flat values. They last as long as the BookReader.
  const Points* rate_curve = nullptr;
  const Points* dividend_yield_curve = nullptr;
  // These four are only for `simulate`.
  bool bermudan = false;
  std::array<std::vector<double>, std::size(kBookFields)> lists;  // empty for a lone number
  std::optional<uint32_t> date_count;  // 0 with a list, and empty if there are no dates
  std::vector<double> date_list;       // in years
  std::string fault;                   // why the row cannot be priced, if so

  // Only the first fault is kept.
  void Fail(std::string_view why) {
    if (fault.empty()) fault = why;
  }
};

}  // namespace warpcalc::cli
