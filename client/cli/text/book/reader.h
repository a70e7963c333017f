// A file of options, as `price`, `implied-vol`, `risk` and `simulate` read it.
#pragma once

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
  // The two halves of Start, between which a caller may settle which field a column holds.
  absl::Status ReadHeader();
  absl::Status FindColumns();
  // Moves to the next row, or returns false after the last. A bad cell is that row's fault, while
  // an ambiguous one is an error.
  absl::StatusOr<bool> Next();
  const BookRow& row() const { return row_; }
  BookRow& row() { return row_; }
  const BookSettings& settings() const { return settings_; }

 private:
  struct NumberColumn {
    std::string name;
    std::string quantity;  // as --scale and --percent name it: a bid is a price
    size_t column;
    size_t place;  // among a row's numbers
    Cells::Percent percent;
    double plausible;
    double scale;
  };

  struct CurveColumn {
    size_t column;
    const Curves* curves;
    const Points** curve;
  };

  void PreferImpliedVolatility();
  void FindSymbol();
  absl::Status ForOptions(const absl::Status& status);
  absl::Status Locate(const Field& field, bool required, std::optional<size_t>& column);
  absl::Status StartStyleAndType(bool two_sided);
  absl::Status StartField(size_t place);
  absl::Status StartNumber(const BookField& declared, bool required, size_t place);
  absl::Status TakeFlag(const Field& field, Unit unit, size_t place);
  absl::Status StartRate(size_t place, const Points*& curve);
  absl::Status StartPrice();
  absl::Status CheckNothingIsOverlooked() const;
  const NumberColumn* ColumnOf(std::string_view name) const;

  absl::Status ReadHolding();
  void CheckIsNoOption();
  absl::Status ReadOption();
  bool ReadStyle(std::string_view text);
  absl::Status ReadType(const std::optional<Contract>& contract);
  absl::Status ReadNumbers();
  absl::Status ReadNumber(const NumberColumn& number);
  void ReadList(const NumberColumn& number);
  void NoteIfImplausible(const NumberColumn& number, std::string_view text, double value);
  absl::Status CheckUnits();

  Sheet& sheet_;
  BookSettings settings_;
  Cells cells_{sheet_};
  BookTimes times_{sheet_, cells_, settings_};
  std::optional<size_t> style_;  // columns
  std::optional<size_t> type_;
  std::optional<size_t> symbol_;
  std::vector<size_t> possible_symbols_;
  std::vector<NumberColumn> numbers_;
  std::vector<CurveColumn> curves_;
  bool all_american_ = false;       // from --style
  std::optional<bool> only_calls_;  // from --type: only calls, or only puts
  bool strike_from_symbol_ = false;
  bool needs_symbol_ = false;
  bool units_checked_ = false;
  bool takes_middle_ = false;       // of the bid and the ask, for the price
  BookRow::Numbers values_{};       // as the cells, the flags and the defaults give them
  absl::Status unfit_for_options_;  // why the file's positions can only be holdings
  BookRow row_;
};

}  // namespace warpcalc::cli
