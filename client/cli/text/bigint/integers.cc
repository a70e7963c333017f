#include "client/cli/text/bigint/integers.h"

#include "client/cli/text/numeral.h"
#include "client/cli/text/words.h"

namespace warpcalc::cli {

absl::Status OperationReader::Start() {
  const Field fields[] = {{.name = "a"},
                          {.name = "b", .lenient = true},
                          {.name = "m", .aliases = "mod modulus", .lenient = true},
                          {.name = "op", .aliases = "operation operator"}};
  WARPCALC_TRY(sheet_.StartTable(fields));
  sheet_.AllowLongIntegers(limits_);
  const absl::StatusOr<size_t> op = sheet_.Require(fields[3]);
  WARPCALC_TRY(op.status());
  op_ = *op;
  for (size_t i = 0; i < columns_.size(); ++i) {
    std::optional<size_t>& column = columns_[i];
    WARPCALC_TRY(sheet_.Find(fields[i], column));
    if (column) cells_.AddWitness(*column);
  }
  return columns_[0] ? absl::OkStatus() : sheet_.Missing(fields[0]);
}

absl::StatusOr<bool> OperationReader::Next() {
  absl::StatusOr<bool> more = sheet_.Next();
  if (!more.value_or(false)) return more;
  cells_.ForgetCurrency();
  for (size_t i = 0; i < columns_.size(); ++i) {
    const std::optional<size_t>& column = columns_[i];
    if (!column) continue;
    const absl::StatusOr<std::string_view> integer = cells_.Integer(*column);
    WARPCALC_TRY(integer.status());
    operands_[i] = *integer;
  }
  cells_.Normalise();
  return true;
}

void OperationReader::NoteUnused(bool takes_b, bool takes_m) {
  if ((takes_b || operands_[1].empty()) && (takes_m || operands_[2].empty())) return;
  sheet_.Note("unused", columns_[takes_b || operands_[1].empty() ? 2 : 1],
              "the operation has no use for this value; a number with commas needs quotes");
}

std::string_view OperationReader::op() const { return Trim(sheet_.row()[op_]); }

absl::Status IntegerReader::StartTable() {
  const Field field{.name = "a"};
  WARPCALC_TRY(sheet_.StartTable({&field, 1}));
  return FindColumn(field);
}

absl::Status IntegerReader::StartTableOrList() {
  const Field field{.name = "a"};
  WARPCALC_TRY(sheet_.StartTable({&field, 1}));
  const Record& header = sheet_.header();
  if (header.size() == 1 && IsPlainInteger(Trim(header[0])) && !sheet_.IsMapped(field.name))
    sheet_.SupplyHeader({field.name});
  return FindColumn(field);
}

absl::Status IntegerReader::FindColumn(const Field& field) {
  sheet_.AllowLongIntegers(limits_);
  const absl::StatusOr<size_t> column = sheet_.Require(field);
  WARPCALC_TRY(column.status());
  cells_.AddWitness(column_ = *column);
  return absl::OkStatus();
}

absl::Status IntegerReader::StartList() {
  sheet_.AllowLongIntegers(limits_);
  cells_.AddWitness(column_);
  return sheet_.StartList();
}

absl::StatusOr<std::string_view> IntegerReader::Next() {
  cells_.Normalise();
  const absl::StatusOr<bool> more = sheet_.Next();
  WARPCALC_TRY(more.status());
  if (!*more) return std::string_view();
  absl::StatusOr<std::string_view> integer = cells_.Integer(column_);
  if (integer.ok() && integer->empty())
    return sheet_.Error(column_, Quote(sheet_.row()[column_]) + " is not a decimal or 0x integer");
  return integer;
}

absl::StatusOr<std::string> ReadOneInteger(Sheet& sheet, DigitLimits limits) {
  IntegerReader reader(sheet, limits);
  WARPCALC_TRY(reader.StartList());
  const absl::StatusOr<std::string_view> first = reader.Next();
  WARPCALC_TRY(first.status());
  std::string integer(*first);
  const absl::StatusOr<bool> more = sheet.Next();
  WARPCALC_TRY(more.status());
  if (integer.empty() || *more) return sheet.Error({}, "expected one number, on one line");
  return integer;
}

}  // namespace warpcalc::cli
