#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "client/cli/text/numeral.h"
#include "client/cli/text/sheet/sheet.h"

namespace warpcalc::cli {

// The numbers and dates in a sheet's current row.
//
// A file has one decimal mark and one order of day and month. The first cell that can be read in
// only one way shows which. A cell that can be read in both, such as 1,234 or 03/04/2027, looks
// ahead for such a cell, and is an error if there is none. So is a later cell that shows the
// opposite. The exception is 1.234, which has a decimal point unless it is meant to be an integer,
// or is in euros, or the delimiter is one that goes with decimal commas. Amounts in two currencies
// are an error too.
class Cells {
 public:
  enum class Percent : uint8_t { kRefused, kAllowed, kImplied };

  explicit Cells(Sheet& sheet);

  // Names a column of numbers, which may show the decimal mark.
  void AddWitness(size_t column) { numbers_.push_back(column); }
  // Names a column of dates, which may show their order.
  void AddDateWitness(size_t column) { dates_.push_back(column); }
  // Lets the next amounts be in another currency than those so far.
  void ForgetCurrency() { currency_ = {}; }

  // Each gives text that lasts until the next call, and is empty if the cell is no such thing.
  // ParseNumber reads a number's, or refuses it, and an integer's passes IsPlainInteger.
  absl::StatusOr<std::string_view> Number(size_t column, Percent percent);
  absl::StatusOr<std::string_view> Integer(size_t column);

  absl::StatusOr<std::optional<Date>> ReadDate(size_t column);

  // Once the row is read: if the file has decimal commas, writes its numbers again with points, as
  // the results that join them have.
  void Normalise();

  // As far as they are known.
  char decimal_mark() const { return mark_.choice == 1 ? ',' : '.'; }
  std::optional<DateOrder> date_order() const;

 private:
  // Which of two ways of writing the file uses.
  struct Convention {
    const char* names[2];
    const char* flags[2];
    // The cell's meaning in way 0 or 1, in any form that can be compared.
    std::optional<std::string> (*read)(std::string_view text, int way);
    std::optional<int> choice;
    uint64_t line = 0;  // that showed it; 0 if a flag did
  };

  absl::Status Settle(Convention& convention, size_t column, std::span<const size_t> witnesses,
                      bool has_default);
  absl::Status CheckAgreement(const Convention& convention, size_t column) const;
  absl::StatusOr<std::optional<Numeral>> ReadNumeral(size_t column, bool whole);

  Sheet& sheet_;
  std::vector<size_t> numbers_;
  std::vector<size_t> dates_;
  std::string_view currency_;
  Convention mark_;
  Convention order_;
  std::string text_;
  std::vector<std::pair<size_t, std::string>> rewrites_;
  bool noted_ = false;
};

}  // namespace warpcalc::cli
