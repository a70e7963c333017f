// A file of options, as `price` and `implied-vol` read it.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "client/cli/text/book/times.h"

namespace warpcalc::cli {

class BookReader {
 public:
  BookReader(Sheet& sheet, BookSettings settings) : sheet_(sheet), settings_(std::move(settings)) {}
  BookReader(const BookReader&) = delete;
  BookReader& operator=(const BookReader&) = delete;

  // Reads the header and the settings.
  absl::Status Start();
  // Moves to the next row, or returns false after the last. A bad cell is that row's fault, while
  // an ambiguous one is an error.
  absl::StatusOr<bool> Next();
  const BookRow& row() const { return row_; }

 private:
  struct NumberColumn {
    std::string name;
    std::string quantity;  // as --scale and --percent name it: a bid is a price
    size_t column;
    double* value;
    Cells::Percent percent;
    double plausible;  // beyond this, it was probably meant in percent
    double scale;
  };

  struct CurveColumn {
    size_t column;
    const Curves* curves;
    const Points** curve;
  };

  void PreferImpliedVolatility();
  void FindSymbol();
  absl::Status Locate(const Field& field, bool required, std::optional<size_t>& column);
  absl::Status StartStyleAndType(bool two_sided);
  absl::Status StartNumber(const std::string& name, double& value, double plausible, bool required);
  absl::Status StartRate(const std::string& name, double& flat, const Points*& curve);
  absl::Status StartPrice();
  absl::Status CheckNothingIsOverlooked() const;
  const NumberColumn* ColumnOf(std::string_view name) const;

  absl::Status ReadType(const std::optional<Contract>& contract);
  absl::Status ReadNumbers();
  absl::Status ReadNumber(const NumberColumn& number);
  absl::Status CheckUnits();

  Sheet& sheet_;
  BookSettings settings_;
  Cells cells_{sheet_};
  BookTimes times_{sheet_, cells_, settings_};
  std::optional<size_t> style_;  // columns
  std::optional<size_t> type_;
  std::optional<size_t> symbol_;
  std::vector<NumberColumn> numbers_;
  std::vector<CurveColumn> curves_;
  std::optional<bool> only_calls_;  // from --type: only calls, or only puts
  bool strike_from_symbol_ = false;
  bool needs_symbol_ = false;
  bool units_checked_ = false;
  std::optional<std::array<double, 2>> bid_and_ask_;
  double dividend_yield_ = 0;
  double borrow_ = 0;
  double quote_ = 0;  // a volatility, or a price in the file's unit
  BookRow row_;
};

}  // namespace warpcalc::cli
