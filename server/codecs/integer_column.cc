#include "server/codecs/integer_column.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "gpu/bigint/rows.h"
#include "gpu/bigint/text.h"
#include "gpu/core/error.h"
#include "gpu/core/sizes.h"

namespace warpcalc::server {
namespace {

uint64_t Magnitude(int64_t size) {
  return size < 0 ? 0 - static_cast<uint64_t>(size) : static_cast<uint64_t>(size);
}

}  // namespace

absl::StatusOr<IntegerCursor> IntegerCursor::Open(std::string_view name, const v1::Integers& column,
                                                  uint64_t first_row) {
  IntegerCursor cursor;
  cursor.name_ = name;
  cursor.first_row_ = first_row;
  cursor.column_ = &column;
  if (column.has_text()) {
    if (!column.sizes().empty() || !column.magnitudes().empty()) {
      return InvalidField(name, "both forms", "either text, or magnitudes with sizes");
    }
    cursor.data_ = column.text();
    cursor.size_ = std::ranges::count(cursor.data_, ',') + 1;
  } else {
    cursor.data_ = column.magnitudes();
    cursor.size_ = column.sizes_size();
    uint64_t total = 0;
    for (const int64_t size : column.sizes()) total = AddSizes(total, Magnitude(size));
    if (total != cursor.data_.size()) {
      return InvalidField(absl::StrFormat("%s.sizes", name),
                          absl::StrCat("a total of ", total, " bytes"),
                          absl::StrCat(cursor.data_.size(), " as in magnitudes"));
    }
  }
  cursor.Measure();
  return cursor;
}

absl::StatusOr<uint64_t> IntegerCursor::MostBytes() const {
  if (least_bits_ > bigint::kMaxBits) return TooLong(least_bits_);
  return most_bytes_;
}

void IntegerCursor::Advance() {
  if (index_ + 1 >= size_) return;
  ++index_;
  offset_ += length_ + (is_text() ? 1 : 0);
  Measure();
}

bigint::Integer IntegerCursor::Binary() const {
  const std::string_view bytes = Current();
  return {column_->sizes(index_) < 0, std::as_bytes(std::span(bytes))};
}

void IntegerCursor::Measure() {
  if (size_ == 0) return;
  if (is_text()) {
    length_ = std::min(data_.find(',', offset_), data_.size()) - offset_;
    const bigint::Numeral numeral = bigint::ReadNumeral(Current()).value_or(bigint::Numeral{});
    least_bits_ = numeral.LeastBits();
    most_bytes_ = DivideRoundingUp(numeral.MostBits(), 8);
  } else {
    length_ = Magnitude(column_->sizes(index_));
    least_bits_ = Binary().bits();
    most_bytes_ = DivideRoundingUp(least_bits_, 8);
  }
}

absl::Status IntegerCursor::TooLong(uint64_t bits) const {
  const std::string field = absl::StrFormat("%s[%d]", name_, first_row_ + index_);
  return WithDetail(InvalidField(field, absl::StrCat("at least ", bits, " bits"),
                                 absl::StrCat("at most ", bigint::kMaxBits, " (operand_bits)")),
                    {.field = field, .limit = bigint::kMaxBits, .needed = bits});
}

absl::Status IntegerRun::Read(IntegerCursor cursor, uint64_t rows) {
  const uint64_t count = cursor.size() <= 1 ? 1 : rows;
  values_.resize(count);
  malformed_.assign(count, cursor.size() == 0);
  if (cursor.size() == 0) return absl::OkStatus();
  if (!cursor.is_text()) {
    for (uint64_t i = 0; i < count; ++i, cursor.Advance()) values_[i] = cursor.Binary();
    return absl::OkStatus();
  }

  // The buffer moves as it grows, so values can point into it only afterwards.
  std::vector<std::pair<uint64_t, bool>> ends_and_signs(count);
  for (uint64_t i = 0; i < count; ++i, cursor.Advance()) {
    const std::optional<bigint::Numeral> numeral = bigint::ReadNumeral(cursor.Current());
    const uint64_t start = converted_.size();
    if (numeral) bigint::AppendMagnitude(*numeral, converted_);
    const uint64_t bits = bigint::Integer(false, std::span(converted_).subspan(start)).bits();
    if (bits > bigint::kMaxBits) return cursor.TooLong(bits);
    malformed_[i] = !numeral;
    ends_and_signs[i] = {converted_.size(), numeral && numeral->negative};
  }
  for (uint64_t i = 0, start = 0; i < count; ++i) {
    const auto [end, negative] = ends_and_signs[i];
    values_[i] = {negative, std::span(converted_).subspan(start, end - start)};
    start = end;
  }
  return absl::OkStatus();
}

}  // namespace warpcalc::server
