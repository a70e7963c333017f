#include "server/codecs/common/columns.h"

#include <algorithm>
#include <string>

#include "absl/strings/str_format.h"
#include "gpu/core/error.h"

namespace warpcalc::server {

absl::StatusOr<uint32_t> CountRows(std::initializer_list<ColumnSize> columns) {
  const ColumnSize& longest = *std::ranges::max_element(columns, {}, &ColumnSize::size);
  for (const ColumnSize& column : columns) {
    if (column.size == longest.size || column.size == 1) continue;
    if (column.size == 0 && !column.required) continue;
    return InvalidField(
        column.name, absl::StrFormat("%d values", column.size),
        longest.size == 1 ? "1" : absl::StrFormat("1, or %d as in %s", longest.size, longest.name));
  }
  return static_cast<uint32_t>(longest.size);  // a message has fewer than 2^31 bytes
}

absl::Status CheckEnum(std::string_view field, int value,
                       const google::protobuf::EnumDescriptor& type, Unspecified unspecified) {
  // Our enums number their values from 0 without gaps.
  const int first = unspecified == Unspecified::kAllowed ? 0 : 1;
  if (value >= first && value < type.value_count()) return absl::OkStatus();
  std::string names;
  for (int i = first; i < type.value_count(); ++i) {
    names += (i == first ? "one of " : ", ") + std::string(type.value(i)->name());
  }
  return InvalidField(field, value == 0 ? "nothing" : std::to_string(value), names);
}

absl::Status CheckEnums(std::string_view field, std::span<const int> values,
                        const google::protobuf::EnumDescriptor& type, Unspecified unspecified) {
  const int first = unspecified == Unspecified::kAllowed ? 0 : 1;
  const int count = type.value_count();
  const auto bad =
      std::ranges::find_if(values, [&](int value) { return value < first || value >= count; });
  if (bad == values.end()) return absl::OkStatus();
  return CheckEnum(absl::StrFormat("%s[%d]", field, bad - values.begin()), *bad, type, unspecified);
}

RowCutter::Run RowCutter::Cut(uint64_t most_rows) {
  const Run run{{next_, std::min(most_rows, rows_ - next_)}, in_stream_};
  next_ += run.rows.count;
  in_stream_ += run.rows.count;
  answered_ = true;
  return run;
}

}  // namespace warpcalc::server
