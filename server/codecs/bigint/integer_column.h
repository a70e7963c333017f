// Reads and writes the two forms of an Integers message.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "gpu/bigint/decimal_jobs.h"
#include "gpu/bigint/text.h"
#include "gpu/core/sizes.h"
#include "warpcalc/v1/bigint.pb.h"

namespace warpcalc::server {

struct SizeLimit {
  std::string_view name;  // as in Limits
  uint64_t bits = 0;
};

absl::Status TooLong(const std::string& field, uint64_t bits, const SizeLimit& limit);

// The bytes that an entry of `sizes` stands for.
inline uint64_t BytesOfSize(int64_t size) {
  return size < 0 ? 0 - static_cast<uint64_t>(size) : static_cast<uint64_t>(size);
}

// Null leaves a blank.
void AppendInteger(const bigint::Integer* value, v1::IntegerForm form, v1::Integers& column);
void AppendDecimal(bool negative, std::string_view digits, v1::Integers& column);

// A position in a column, which only moves forwards. In a column of one value it stays put, and an
// absent column reads as malformed values. It scans each value once, on arriving there, so that
// asking about a value that all rows share takes constant time. Borrows the message.
class IntegerCursor {
 public:
  // Checks the column's form. `name` must be a literal. Errors count rows from `first_row`.
  static absl::StatusOr<IntegerCursor> Open(std::string_view name, const v1::Integers& column,
                                            uint64_t first_row);

  IntegerCursor() = default;

  int64_t size() const { return size_; }
  bool is_text() const { return column_->has_text(); }

  // Bounds for the current value, found without converting it.
  uint64_t most_bits() const { return most_bits_; }
  uint64_t least_bits() const { return least_bits_; }
  uint64_t decimal_digits() const {
    return numeral_ && numeral_->base == 10 ? numeral_->digits.size() : 0;
  }
  uint64_t most_bytes() const { return DivideRoundingUp(most_bits_, 8); }
  // As in bigint::Integer. A malformed value counts as 0.
  bool negative() const {
    return numeral_ ? numeral_->negative && most_bits_ > 0 : binary_.negative();
  }
  double Log2() const { return numeral_ ? numeral_->Log2() : binary_.Log2(); }
  // Fails if the value is certainly too long.
  absl::Status CheckSize(const SizeLimit& limit) const;
  void Advance();

 private:
  friend class IntegerRun;

  std::string_view Current() const { return data_.substr(offset_, length_); }
  void Measure();
  std::string FieldOf(uint64_t rows_on) const;

  std::string_view name_;
  const v1::Integers* column_ = &v1::Integers::default_instance();
  std::string_view data_;
  int64_t size_ = 0;
  uint64_t first_row_ = 0;
  int index_ = 0;
  uint64_t offset_ = 0;  // of the current value in data_
  uint64_t length_ = 0;
  std::optional<bigint::Numeral> numeral_;  // the current value, if it is well-formed text
  bigint::Integer binary_;                  // the current value, if it is binary
  uint64_t most_bits_ = 0;
  uint64_t least_bits_ = 0;
};

// Consecutive values of a column, in binary. Borrows the message.
class IntegerRun {
 public:
  static constexpr uint64_t kHostBytesPerRow = sizeof(bigint::Integer) + 2 * sizeof(uint64_t);

  IntegerRun(const IntegerCursor& cursor, uint64_t rows)
      : start_(cursor), cursor_(cursor), count_(cursor.size() <= 1 && rows > 0 ? 1 : rows) {}

  // Reads values until `deadline`, or just after. Returns whether more are left. It leaves long
  // decimals to `jobs`, and has their values only after TakeDecimals. Once it is complete, both do
  // nothing, and it no longer needs `jobs`.
  bool ReadSome(double deadline, bigint::DecimalJobs& jobs);
  void TakeDecimals(bigint::DecimalJobs& jobs);
  bool is_complete() const { return values_.size() == count_ && long_decimals_.empty(); }

  absl::Status CheckSize(uint32_t row, const SizeLimit& limit) const;
  absl::Status CheckWellFormed(uint32_t row) const;

  bigint::Integer value(uint32_t row) const { return values_[Index(row)]; }
  bool is_malformed(uint32_t row) const { return malformed_[Index(row)]; }

 private:
  struct LongDecimal {
    size_t index;
    uint32_t conversion;
    bool negative;
  };

  size_t Index(uint32_t row) const { return values_.size() == 1 ? 0 : row; }

  IntegerCursor start_;
  IntegerCursor cursor_;
  uint64_t count_;
  std::vector<bigint::Integer> values_;
  std::vector<bool> malformed_;
  std::vector<std::byte> converted_;                       // the magnitudes of text values
  std::vector<std::pair<uint64_t, bool>> ends_and_signs_;  // while converted_ may still move
  std::vector<LongDecimal> long_decimals_;                 // until they are taken
  std::vector<std::vector<std::byte>> long_magnitudes_;
};

}  // namespace warpcalc::server
