// A file of options, as `price` and `implied-vol` read it.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "client/cli/text/cells.h"
#include "client/cli/text/curves.h"

namespace warpcalc::cli {

struct BookSettings {
  bool quoted = false;                        // it has prices in place of volatilities
  std::map<std::string, std::string> values;  // for every row, by field, as the flags spell them
  std::map<std::string, Curves> curves;       // in place of rate or dividend_yield, by field
  std::optional<Day> as_of;
  std::vector<std::string> in_percent;  // fields
  bool mid = false;                     // a price is halfway between the bid and the ask
};

struct BookRow {
  bool american = false;
  bool call = false;
  double spot = 0;
  double strike = 0;
  double rate = 0;
  double dividend_yield = 0;
  double volatility_or_price = 0;
  double expiry_years = 0;
  std::string schedule;  // rows with the same have the same dividends
  Points dividends;
  const Points* rate_curve = nullptr;  // in the reader's settings
  const Points* dividend_yield_curve = nullptr;
  std::string fault;  // why the row cannot be priced, if so
};

class BookReader {
 public:
  BookReader(Sheet& sheet, BookSettings settings) : sheet_(sheet), settings_(std::move(settings)) {}

  // Reads the header and the settings.
  absl::Status Start();
  // Moves to the next row, or returns false after the last. A bad cell is that row's fault, while
  // an ambiguous one is an error.
  absl::StatusOr<bool> Next();
  const BookRow& row() const { return row_; }

 private:
  struct NumberColumn {
    std::string name;
    size_t column;
    double* value;
    Cells::Percent percent;
    double plausible;  // beyond this, it was probably meant in percent
  };

  struct CurveColumn {
    size_t column;
    const Curves* curves;
    const Points** curve;
  };

  absl::Status StartRate(std::span<const Field> fields, const Field& field, double& flat,
                         const Points*& curve);
  absl::Status Locate(const Field& field, bool required, std::optional<size_t>& column);
  absl::Status StartNumber(const Field& field, double& value, double plausible);
  absl::Status StartPrice(std::span<const Field> fields);
  absl::Status StartExpiry(std::span<const Field> fields);
  absl::Status TakeFlags();
  absl::Status ReadNumber(const NumberColumn& number);
  absl::Status ReadExpiry(size_t column);
  absl::Status CheckYears(size_t column);
  std::optional<double> AmountOf(std::string_view text) const;
  std::optional<double> YearsOf(std::string_view text) const;
  bool ReadSchedule(std::string_view text);
  void Fault(std::string_view fault);

  Sheet& sheet_;
  BookSettings settings_;
  Cells cells_{sheet_};
  std::optional<Day> as_of_ = settings_.as_of;
  std::optional<size_t> style_;  // columns
  std::optional<size_t> type_;
  std::optional<size_t> expiry_;
  std::optional<size_t> dividends_;
  std::vector<NumberColumn> numbers_;
  std::vector<CurveColumn> curves_;
  std::string expiry_field_;
  std::optional<std::array<double, 2>> bid_and_ask_;
  BookRow row_;
};

// The flag that gives a field's value for every row.
std::string FlagOf(std::string field);

}  // namespace warpcalc::cli
