#include "server/codecs/bigint/integer_column.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "gpu/core/clock.h"
#include "gpu/core/error.h"
#include "gpu/core/sizes.h"

namespace warpcalc::server {
namespace {

std::string& BeginNumeral(v1::Integers& column) {
  const bool first = !column.has_text();
  return column.mutable_text()->append(first ? "" : ",");
}

}  // namespace

absl::Status TooLong(const std::string& field, uint64_t bits, const SizeLimit& limit) {
  return WithDetail(InvalidField(field, absl::StrCat("at least ", bits, " bits"),
                                 absl::StrFormat("at most %d (%s)", limit.bits, limit.name)),
                    {.field = field, .limit = limit.bits, .needed = bits});
}

void AppendInteger(const bigint::Integer* value, v1::IntegerForm form, v1::Integers& column) {
  if (form == v1::INTEGER_FORM_BINARY) {
    const bigint::Integer number = value != nullptr ? *value : bigint::Integer();
    const std::span<const std::byte> bytes = number.magnitude();
    column.mutable_magnitudes()->append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    column.add_sizes(number.negative() ? -std::ssize(bytes) : std::ssize(bytes));
    return;
  }
  std::string& text = BeginNumeral(column);
  if (value != nullptr) bigint::AppendNumeral(*value, form == v1::INTEGER_FORM_HEX ? 16 : 10, text);
}

void AppendDecimal(bool negative, std::string_view digits, v1::Integers& column) {
  BeginNumeral(column).append(negative ? "-" : "").append(digits);
}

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
    for (const int64_t size : column.sizes()) total = AddSizes(total, BytesOfSize(size));
    if (total != cursor.data_.size()) {
      return InvalidField(absl::StrFormat("%s.sizes", name),
                          absl::StrCat("a total of ", total, " bytes"),
                          absl::StrCat(cursor.data_.size(), " as in magnitudes"));
    }
  }
  if (cursor.size_ > INT32_MAX)
    return InvalidField(name, absl::StrCat(cursor.size_, " values"), "fewer than 2^31");
  cursor.Measure();
  return cursor;
}

absl::Status IntegerCursor::CheckSize(const SizeLimit& limit) const {
  return least_bits_ <= limit.bits ? absl::OkStatus() : TooLong(FieldOf(0), least_bits_, limit);
}

void IntegerCursor::Advance() {
  if (index_ + 1 >= size_) return;
  ++index_;
  offset_ += length_ + (is_text() ? 1 : 0);
  Measure();
}

void IntegerCursor::Measure() {
  if (size_ == 0) return;
  if (is_text()) {
    length_ = std::min(data_.find(',', offset_), data_.size()) - offset_;
    numeral_ = bigint::ReadNumeral(Current());
    least_bits_ = numeral_ ? numeral_->LeastBits() : 0;
    most_bits_ = numeral_ ? numeral_->MostBits() : 0;
  } else {
    length_ = BytesOfSize(column_->sizes(index_));
    const std::string_view bytes = Current();
    // A value's last byte is seldom in the cache, so this fetches that of about the 16th value on.
    // Without it, such misses take a ninth of the server's time on RSA-2048 checks.
    __builtin_prefetch(data_.data() + std::min(offset_ + 16 * length_ - 1, data_.size()));
    binary_ = {column_->sizes(index_) < 0, std::as_bytes(std::span(bytes))};
    most_bits_ = least_bits_ = binary_.bits();
  }
}

std::string IntegerCursor::FieldOf(uint64_t rows_on) const {
  return absl::StrFormat("%s[%d]", name_, first_row_ + index_ + rows_on);
}

bool IntegerRun::ReadSome(double deadline, bigint::DecimalJobs& jobs) {
  if (values_.size() == count_) return false;
  if (!cursor_.is_text()) {
    malformed_.assign(count_, cursor_.size() == 0);
    values_.resize(count_);
    for (uint64_t i = 0; i < count_ && cursor_.size() > 0; ++i, cursor_.Advance())
      values_[i] = cursor_.binary_;
    return false;
  }

  ends_and_signs_.reserve(count_);
  for (; ends_and_signs_.size() < count_; cursor_.Advance()) {
    if (Now() > deadline) return true;
    const std::optional<bigint::Numeral>& numeral = cursor_.numeral_;
    if (numeral && cursor_.decimal_digits() > bigint::kMostHostDigits) {
      long_decimals_.push_back({malformed_.size(), jobs.Read(numeral->digits), numeral->negative});
    } else if (numeral) {
      bigint::AppendMagnitude(*numeral, converted_);
    }
    malformed_.push_back(!numeral);
    ends_and_signs_.emplace_back(converted_.size(), numeral && numeral->negative);
  }
  values_.reserve(count_);
  for (uint64_t start = 0; const auto& [end, negative] : std::exchange(ends_and_signs_, {})) {
    values_.emplace_back(negative, std::span(converted_).subspan(start, end - start));
    start = end;
  }
  return false;
}

void IntegerRun::TakeDecimals(bigint::DecimalJobs& jobs) {
  for (const auto& [index, conversion, negative] : std::exchange(long_decimals_, {}))
    values_[index] = {negative, long_magnitudes_.emplace_back(jobs.TakeMagnitude(conversion))};
}

absl::Status IntegerRun::CheckSize(uint32_t row, const SizeLimit& limit) const {
  const uint64_t bits = value(row).bits();
  return bits <= limit.bits ? absl::OkStatus() : TooLong(start_.FieldOf(Index(row)), bits, limit);
}

absl::Status IntegerRun::CheckWellFormed(uint32_t row) const {
  if (!is_malformed(row)) return absl::OkStatus();
  return InvalidField(start_.FieldOf(Index(row)), "no numeral", "a decimal or 0x integer");
}

}  // namespace warpcalc::server
