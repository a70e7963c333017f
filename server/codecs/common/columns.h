// Checks and cuts for batches that arrive as columns.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>

#include "absl/status/statusor.h"
#include "google/protobuf/descriptor.h"
#include "google/protobuf/repeated_field.h"
#include "gpu/engine/job.h"

namespace warpcalc::server {

// Older releases of protobuf do not convert a repeated field by themselves.
template <class T>
std::span<const T> SpanOf(const google::protobuf::RepeatedField<T>& field) {
  return {field.data(), static_cast<size_t>(field.size())};
}

struct ColumnSize {
  std::string_view name;
  int64_t size = 0;
  bool required = true;
};

// The batch's rows, if every column has that many values or one.
absl::StatusOr<uint32_t> CountRows(std::initializer_list<ColumnSize> columns);

enum class Unspecified : uint8_t { kRefused, kAllowed };

// The error lists the enum's values. A column's error also names the row.
absl::Status CheckEnum(std::string_view field, int value,
                       const google::protobuf::EnumDescriptor& type,
                       Unspecified unspecified = Unspecified::kRefused);
absl::Status CheckEnums(std::string_view field, std::span<const int> values,
                        const google::protobuf::EnumDescriptor& type,
                        Unspecified unspecified = Unspecified::kRefused);

// Hands out a stream's rows, message by message, in runs of one reply each.
class RowCutter {
 public:
  struct Run {
    Range rows;  // in the message
    uint64_t first_in_stream = 0;
  };

  void BeginMessage(uint64_t rows) {
    next_ = 0;
    rows_ = rows;
    answered_ = false;
  }

  // False only after a Cut, so an empty message gets its empty reply.
  bool has_more() const { return !answered_ || next_ < rows_; }
  Range rest() const { return {next_, rows_ - next_}; }
  uint64_t rows_cut() const { return in_stream_; }
  Run Cut(uint64_t most_rows);

 private:
  uint64_t next_ = 0;
  uint64_t rows_ = 0;
  uint64_t in_stream_ = 0;
  bool answered_ = true;
};

}  // namespace warpcalc::server
