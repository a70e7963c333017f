#include "client/cli/commands/scan/output.h"

#include <vector>

#include "client/cli/text/scan/npy.h"

namespace warpcalc::cli {

ScanOutput::ScanOutput(const ScanInput& input, const ScanType& type, const ScanSource& source,
                       Output& output)
    : input_(input),
      type_(type),
      reverse_(source.reverse),
      npy_(IsNpyName(output.name())),
      output_(output),
      gaps_(*input.type, source.skip_nan, source.reverse),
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
  const absl::StatusOr<std::string> missing = gaps_.Take(raw.size() / type_.bytes);
  WARPCALC_TRY(missing.status());
  if (npy_) return WriteNpy(raw, *missing);
  std::string number;
  std::string row;
  for (size_t i = 0; i < missing->size(); ++i) {
    number.clear();
    if ((*missing)[i] == 0) type_.print(&raw[i * type_.bytes], number);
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

absl::Status ScanOutput::WriteNpy(const std::string& raw, const std::string& missing) {
  if (count_ == 0) WARPCALC_TRY(output_.Write(NpyStart()));
  count_ += missing.size();
  if (missing.find('\1') == std::string::npos) return output_.Write(raw);
  std::string nan;
  if (!type_.parse("nan", nan))
    return Invalid(
        "a .npy file of integers cannot hold a missing item; write CSV, or give --dtype f64");
  std::string filled = raw;
  for (size_t i = 0; i < missing.size(); ++i) {
    if (missing[i] != 0) nan.copy(&filled[i * type_.bytes], type_.bytes);
  }
  return output_.Write(filled);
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
