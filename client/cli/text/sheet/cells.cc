#include "client/cli/text/sheet/cells.h"

#include <algorithm>

#include "client/cli/text/words.h"

namespace warpcalc::cli {
namespace {

std::optional<std::string> NumberInWay(std::string_view text, int way) {
  const std::optional<Numeral> numeral = ParseNumeral(text, way == 0 ? '.' : ',');
  return numeral ? std::optional(numeral->digits) : std::nullopt;
}

std::optional<std::string> DateInWay(std::string_view text, int way) {
  const std::optional<Date> date = ParseDate(text, static_cast<DateOrder>(way));
  return date ? std::optional(std::to_string(date->day.time_since_epoch().count())) : std::nullopt;
}

// Digits with at most a minus before them and `most` marks among them, as nearly all cells are.
bool IsBare(std::string_view text, char mark, int most) {
  if (text.starts_with('-')) text.remove_prefix(1);
  for (const char c : text) {
    if (!IsDigit(c) && (c != mark || --most < 0)) return false;
  }
  return true;
}

}  // namespace

Cells::Cells(Sheet& sheet)
    : sheet_(sheet),
      mark_{{"a decimal point", "a decimal comma"},
            {"--decimal point", "--decimal comma"},
            NumberInWay},
      order_{{"the day first", "the month first"},
             {"--date-order dmy", "--date-order mdy"},
             DateInWay} {
  if (const std::optional<char> mark = sheet.dialect().decimal_mark)
    mark_.choice = *mark == '.' ? 0 : 1;
}

// Makes the choice if this cell shows it or depends on it.
absl::Status Cells::Settle(Convention& convention, size_t column, std::span<const size_t> witnesses,
                           bool has_default) {
  const auto learn = [&](std::string_view cell, uint64_t line) {
    const bool first = convention.read(cell, 0).has_value();
    if (first == convention.read(cell, 1).has_value()) return false;
    convention.choice = first ? 0 : 1;
    convention.line = line;
    return true;
  };
  const std::string& text = sheet_.row()[column];
  if (convention.read(text, 0) == convention.read(text, 1) || learn(text, sheet_.line()))
    return absl::OkStatus();
  sheet_.LookAhead([&](const Record& row, uint64_t line) {
    return std::ranges::none_of(witnesses, [&](size_t each) { return learn(row[each], line); });
  });
  if (convention.choice) return absl::OkStatus();
  if (has_default) {
    convention.choice = 0;
    convention.line = sheet_.line();
    return absl::OkStatus();
  }
  return sheet_.Error(column, absl::StrFormat("%s is ambiguous: the file may be written with %s or "
                                              "with %s; give %s or %s",
                                              Quote(text), convention.names[0], convention.names[1],
                                              convention.flags[0], convention.flags[1]));
}

// For a cell that could not be read in the chosen way.
absl::Status Cells::CheckAgreement(const Convention& convention, size_t column) const {
  const std::string& text = sheet_.row()[column];
  const int way = convention.choice.value_or(0);
  if (convention.line == 0 || !convention.read(text, 1 - way)) return absl::OkStatus();
  return sheet_.Error(
      column, absl::StrFormat("%s is written with %s, but line %d was read with %s; mend one of "
                              "them, or give %s or %s",
                              Quote(text), convention.names[1 - way], convention.line,
                              convention.names[way], convention.flags[0], convention.flags[1]));
}

absl::StatusOr<std::optional<Numeral>> Cells::ReadNumeral(size_t column, bool whole) {
  const std::string& text = sheet_.row()[column];
  if (!mark_.choice) {
    const bool in_euros = ParseNumeral(text, '.').value_or(Numeral()).currency == "EUR";
    const bool has_default = !whole && !in_euros &&
                             Simplified(text).find(',') == std::string::npos &&
                             (sheet_.delimiter() == ',' || sheet_.delimiter() == kNoDelimiter);
    WARPCALC_TRY(Settle(mark_, column, numbers_, has_default));
  }
  std::optional<Numeral> numeral = ParseNumeral(text, decimal_mark());
  if (!numeral) {
    WARPCALC_TRY(CheckAgreement(mark_, column));
    return numeral;
  }
  if (currency_.empty()) currency_ = numeral->currency;
  if (!numeral->currency.empty() && numeral->currency != currency_) {
    return sheet_.Error(column, absl::StrFormat("%s is ambiguous beside an amount in %s; convert "
                                                "them to one currency",
                                                Quote(text), currency_));
  }
  const bool has_comma = decimal_mark() == ',' && text.find_first_of(".,") != std::string::npos;
  if (has_comma) {
    std::string& plain = rewrites_.emplace_back(column, numeral->digits).second;
    if (numeral->exponent) plain += 'e' + std::to_string(*numeral->exponent);
    if (numeral->percent) plain += '%';
  }
  if ((has_comma || numeral->grouped) && !std::exchange(noted_, true) &&
      !sheet_.dialect().decimal_mark) {
    sheet_.Note("mark", column, Quote(text) + " is read as " + Quote(numeral->digits));
  }
  return numeral;
}

absl::StatusOr<std::string_view> Cells::Number(size_t column, Percent percent) {
  const std::string_view text = Trim(sheet_.row()[column]);
  if (percent != Percent::kImplied && IsBare(text, decimal_mark(), mark_.choice ? 1 : 0)) {
    const size_t comma = decimal_mark() == ',' ? text.find(',') : std::string_view::npos;
    if (comma == std::string_view::npos) return text;
    if (noted_ && text.size() > 1) {
      std::string& plain = rewrites_.emplace_back(column, text).second;
      plain[comma] = '.';
      return std::string_view(plain);
    }
  }
  if (AllAscii(text) && std::ranges::none_of(text, IsDigit)) return text;  // nan, inf, or nothing
  absl::StatusOr<std::optional<Numeral>> read = ReadNumeral(column, /*whole=*/false);
  WARPCALC_TRY(read.status());
  std::optional<Numeral>& numeral = *read;
  if (!numeral || (numeral->percent && percent == Percent::kRefused)) return std::string_view();
  if (percent == Percent::kImplied) numeral->percent = true;
  return std::string_view(text_ = numeral->Plain());
}

absl::StatusOr<std::string_view> Cells::Integer(size_t column) {
  const std::string_view text = Trim(sheet_.row()[column]);
  if (text.empty() || IsPlainInteger(text)) return text;
  const absl::StatusOr<std::optional<Numeral>> read = ReadNumeral(column, /*whole=*/true);
  WARPCALC_TRY(read.status());
  const std::optional<Numeral>& numeral = *read;
  if (!numeral) return std::string_view();
  if (numeral->HidesDigits() && !sheet_.dialect().exact_exponents) {
    return sheet_.Error(column, Quote(text) +
                                    " may be an integer that a spreadsheet has rounded; save it "
                                    "as text, or give --exact-exponents if the rest are zeros");
  }
  return std::string_view(text_ = numeral->Whole().value_or(""));
}

std::optional<DateOrder> Cells::date_order() const {
  return order_.choice ? static_cast<DateOrder>(*order_.choice) : sheet_.dialect().date_order;
}

absl::StatusOr<std::optional<Date>> Cells::ReadDate(size_t column) {
  if (!date_order()) WARPCALC_TRY(Settle(order_, column, dates_, /*has_default=*/false));
  const std::optional<Date> date =
      ParseDate(sheet_.row()[column], date_order().value_or(DateOrder::kDayFirst));
  if (!date) WARPCALC_TRY(CheckAgreement(order_, column));
  return date;
}

void Cells::Normalise() {
  for (auto& [column, plain] : rewrites_) sheet_.row()[column].swap(plain);
  rewrites_.clear();
}

}  // namespace warpcalc::cli
