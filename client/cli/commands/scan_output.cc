#include "client/cli/commands/scan_output.h"

#include <vector>

#include "client/cli/text/npy.h"

namespace warpcalc::cli {

ScanOutput::ScanOutput(const ScanInput& input, const ScanType& type, bool reverse, Output& output)
    : input_(input),
      type_(type),
      reverse_(reverse),
      npy_(IsNpyName(output.name())),
      output_(output),
      list_(output, {}, {}) {
  if (input.table != nullptr && !npy_)
    echo_.emplace(*input.table, Echo::Columns{.results = {"result"}, .status = false}, output);
}

absl::Status ScanOutput::Take(const std::string& raw) {
  if (raw.size() % type_.bytes != 0) return absl::InternalError("the server sent part of an item");
  return reverse_ ? spool_.Push(raw) : Write(raw);
}

absl::Status ScanOutput::Write(const std::string& raw) {
  if (raw.empty()) return absl::OkStatus();
  if (npy_ && count_ == 0) WARPCALC_TRY(output_.Write(NpyStart()));
  count_ += raw.size() / type_.bytes;
  if (npy_) return output_.Write(raw);
  std::string number;
  std::string row;
  for (size_t at = 0; at < raw.size(); at += type_.bytes) {
    number.clear();
    type_.print(&raw[at], number);
    if (echo_) {
      WARPCALC_TRY(echo_->Answer({&number, 1}));
      continue;
    }
    row.clear();
    list_.AddNumber(0, number, row);
    WARPCALC_TRY(list_.Print(row));
  }
  return echo_ ? echo_->Flush() : list_.Flush();
}

absl::Status ScanOutput::Finish(Console& console) {
  absl::StatusOr<bool> more;
  for (std::string raw; (more = spool_.PopNewest(raw)).value_or(false);) WARPCALC_TRY(Write(raw));
  WARPCALC_TRY(more.status());
  if (!npy_) return echo_ ? echo_->Finish(console).status() : list_.Finish();
  // Only now is the length of a text known.
  if (count_ > 0 && input_.shape) return absl::OkStatus();
  if (count_ > 0) WARPCALC_TRY(output_.Rewind());
  return output_.Write(NpyStart());
}

std::string ScanOutput::NpyStart() const {
  return FormatNpyHeader(type_, input_.shape.value_or(std::vector{count_}));
}

}  // namespace warpcalc::cli
