#include "client/cli/io/echo.h"

#include <cstring>
#include <utility>

namespace warpcalc::cli {
namespace {

constexpr size_t kBlockBytes = size_t{4} << 20;

Record AppendedNames(const Echo::Columns& columns) {
  Record names = columns.results;
  if (columns.status) names.emplace_back("status");
  return names;
}

}  // namespace

Echo::Echo(Sheet& sheet, Columns columns, Output& output)
    : sheet_(sheet),
      columns_(std::move(columns)),
      width_(sheet.header().size()),
      printer_(output, sheet.header(), AppendedNames(columns_)) {}

void Echo::Keep(std::string_view fault) {
  const size_t start = filling_.size();
  filling_.append(sizeof(Kept), '\0');
  printer_.AddTexts(sheet_.row(), filling_);
  const Kept kept{sheet_.line(), filling_.size() - start - sizeof(Kept), fault.size()};
  std::memcpy(&filling_[start], &kept, sizeof kept);
  filling_ += fault;
}

bool Echo::full() const { return filling_.size() >= kBlockBytes; }

absl::Status Echo::Seal() {
  if (filling_.empty()) return absl::OkStatus();
  absl::Status status = blocks_.Push(filling_);
  filling_.clear();
  return status;
}

absl::Status Echo::Answer(std::span<const std::string> results, std::string_view fault) {
  if (unanswered_.empty()) {
    const absl::StatusOr<bool> more = blocks_.PopOldest(block_);
    WARPCALC_TRY(more.status());
    if (!*more) return absl::InternalError("the server answered more rows than were sent");
    unanswered_ = block_;
  }
  Kept kept{};
  std::memcpy(&kept, unanswered_.data(), sizeof kept);
  row_ = unanswered_.substr(sizeof kept, kept.cell_bytes);
  unanswered_.remove_prefix(sizeof kept + kept.cell_bytes);
  if (kept.fault_bytes > 0) fault = unanswered_.substr(0, kept.fault_bytes);
  unanswered_.remove_prefix(kept.fault_bytes);

  const auto add = columns_.big_integers ? &Printer::AddBigInteger : &Printer::AddNumber;
  const bool shown = fault.empty() || fault == columns_.keeping;
  size_t column = width_;
  for (const std::string_view result : results) {
    const bool is_text = column - width_ == columns_.text && shown;
    (printer_.*(is_text ? &Printer::AddText : add))(column++, shown ? result : "", row_);
  }
  if (columns_.status) printer_.AddText(column, fault.empty() ? "ok" : fault, row_);
  if (!fault.empty() && failed_++ == 0)
    first_failure_ = absl::StrFormat("%s, line %d: %s", sheet_.name(), kept.line, fault);
  return printer_.Print(row_);
}

absl::StatusOr<uint64_t> Echo::Finish(Console& console) {
  if (!unanswered_.empty() || blocks_.PopOldest(block_).value_or(true))
    return absl::InternalError("the server left rows unanswered");
  WARPCALC_TRY(printer_.Finish());
  if (failed_ > 0) console.Say("warpcalc: " + first_failure_);
  return failed_;
}

}  // namespace warpcalc::cli
