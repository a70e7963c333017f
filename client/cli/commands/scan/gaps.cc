#include "client/cli/commands/scan/gaps.h"

namespace warpcalc::cli {

absl::Status Gaps::Keep(Stretch& stretch) {
  for (size_t i = 0; skip_nan_ && i < stretch.missing.size(); ++i) {
    if (type_.is_nan(&stretch.items[i * type_.bytes])) stretch.missing[i] = 1;
  }
  return kept_.Push(stretch.missing);
}

absl::StatusOr<std::string> Gaps::Take(uint64_t count) {
  for (std::string next; untaken_.size() < count; untaken_ += next) {
    const absl::StatusOr<bool> more = reverse_ ? kept_.PopNewest(next) : kept_.PopOldest(next);
    WARPCALC_TRY(more.status());
    if (!*more) return absl::InternalError("the server answered more items than were sent");
  }
  std::string taken = untaken_.substr(0, count);
  untaken_.erase(0, count);
  return taken;
}

}  // namespace warpcalc::cli
