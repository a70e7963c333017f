#include "client/cli/commands/risk/feed.h"

#include "absl/strings/str_join.h"
#include "client/cli/commands/book/chunk.h"
#include "client/cli/commands/book/faults.h"
#include "client/cli/io/row_run.h"

namespace warpcalc::cli {
namespace {

// `"A", "B" and 7 more`.
std::string ListOf(const std::vector<std::string_view>& names) {
  constexpr size_t kMostShown = 20;
  const size_t shown = std::min(names.size(), kMostShown);
  const std::string list = absl::StrJoin(std::span(names).first(shown), ", ",
                                         [](std::string* out, auto name) { *out += Quote(name); });
  return shown == names.size() ? list
                               : absl::StrFormat("%s and %d more", list, names.size() - shown);
}

}  // namespace

PositionFeed::PositionFeed(Input& input, PositionReader& reader, const ScenarioSet& set,
                           Console& console)
    : input_(input),
      reader_(reader),
      set_(set),
      console_(console),
      report_(console, "position"),
      underlyings_(set.underlyings),
      held_(underlyings_.size()) {
  for (uint32_t number = 0; number < underlyings_.size(); ++number)
    shocked_.emplace(Folded(underlyings_[number]), number);
}

absl::StatusOr<bool> PositionFeed::Fill(client::PositionBatch& batch, Echo* echo) {
  constexpr size_t kQuantity = PlaceOf("quantity");
  constexpr size_t kMultiplier = PlaceOf("multiplier");
  if (ended_) return false;
  v1::RiskRequest& columns = batch.columns;
  const BookReader& book = reader_.book();
  BookChunk options(book.settings(), *columns.mutable_options());
  while (batch.row_numbers.size() < kMostRowsInChunk && !options.full() &&
         !(echo != nullptr && echo->full())) {
    const absl::StatusOr<bool> more = reader_.Next();
    WARPCALC_TRY(more.status());
    ended_ = !*more;
    if (ended_) break;
    const uint64_t line = batch.row_numbers.emplace_back(input_.sheet().line());
    const uint32_t group = groups_.NumberOf(reader_.group());
    const absl::StatusOr<uint32_t> underlying = Hold(reader_.underlying());
    WARPCALC_TRY(underlying.status());
    columns.add_group(group);
    columns.add_underlying(*underlying);
    columns.add_quantity(book.row().numbers[kQuantity]);
    columns.add_multiplier(book.row().numbers[kMultiplier]);
    const std::string_view fault = options.Add(book);
    if (!fault.empty()) faults_.try_emplace(group, LineFault{line, std::string(fault)});
    if (echo != nullptr) echo->Keep(fault);
  }
  positions_ += batch.row_numbers.size();
  if (ended_ || !reader_.names_underlyings()) WARPCALC_TRY(CompareUnderlyings());
  if (ended_) NoteLookAlikeGroups();
  report_.Sending(batch.row_numbers.size(), input_.share_read());
  if (echo != nullptr) WARPCALC_TRY(echo->Seal());
  return !batch.row_numbers.empty();
}

// Records that a position has the underlying, and returns its number.
absl::StatusOr<uint32_t> PositionFeed::Hold(std::string_view underlying) {
  const uint32_t number = underlyings_.NumberOf(underlying);
  if (number == held_.size()) WARPCALC_TRY(CheckSpelling(underlying));
  held_.resize(underlyings_.size());
  held_[number] = true;
  return number;
}

// A name that is nearly one of the scenarios' would miss that one's shocks.
absl::Status PositionFeed::CheckSpelling(std::string_view unnamed) const {
  const std::string folded = Folded(unnamed);
  if (const auto alike = shocked_.find(folded); alike != shocked_.end()) {
    return input_.sheet().Error(
        {}, absl::StrFormat(
                "%s here and %s in %s may be one underlying; spell them alike, or rename one",
                Quote(unnamed), Quote(underlyings_[alike->second]), set_.origin));
  }
  const auto root = shocked_.find(std::string(LikelyRoot(folded)));
  if (root == shocked_.end()) return absl::OkStatus();
  return input_.sheet().Error({},
                              absl::StrFormat("%s may be an option on %s, but its form is unknown; "
                                              "name the underlying in a column of its own",
                                              Quote(unnamed), Quote(underlyings_[root->second])));
}

// A name that is spelt differently in the two files would leave its positions unshocked.
absl::Status PositionFeed::CompareUnderlyings() const {
  if (set_.underlyings.size() == 0 || positions_ == 0) return absl::OkStatus();
  std::vector<std::string_view> unheld;
  std::vector<std::string_view> unshocked;
  for (size_t underlying = 0; underlying < underlyings_.size(); ++underlying) {
    if (!held_[underlying]) unheld.push_back(underlyings_[underlying]);
    if (underlying >= set_.underlyings.size()) unshocked.push_back(underlyings_[underlying]);
  }
  if (!set_.shocks_all && unheld.size() == set_.underlyings.size()) {
    return Invalid("%s would shock no position: it names %s, and %s %s", set_.origin,
                   ListOf(unheld), input_.sheet().name(),
                   reader_.names_underlyings()
                       ? "has " + ListOf(unshocked)
                       : "has no column of underlyings; name one with --map underlying=COLUMN");
  }
  if (!ended_) return absl::OkStatus();
  if (!unheld.empty())
    console_.Note(set_.origin + ": no position has the underlying " + ListOf(unheld));
  if (!set_.shocks_all && !unshocked.empty())
    console_.Note(set_.origin + ": no scenario shocks the underlying " + ListOf(unshocked));
  if (set_.shocks_all && std::ranges::count(unshocked, "") > 0)
    console_.Note(input_.sheet().name() +
                  ": rows with no underlying get the shocks that are for all");
  return absl::OkStatus();
}

void PositionFeed::NoteLookAlikeGroups() const {
  if (const auto pair = groups_.LookAlikes()) {
    console_.Note(absl::StrFormat("%s and %s are taken for different groups", Quote(pair->first),
                                  Quote(pair->second)));
  }
}

client::RiskSettings PositionFeed::Settings(bool greeks) {
  return {greeks, [this](const v1::Usage& usage, uint64_t done) { report_.Add(usage, done); }};
}

std::string PositionFeed::StatusOf(size_t group, const client::GroupRisk& sums) const {
  if (!sums.first_failure) return "ok";
  const client::FailedPosition& first = *sums.first_failure;
  const auto own = faults_.find(group);
  const bool is_own = own != faults_.end() && own->second.line == first.row;
  std::string status = absl::StrFormat("line %d: %s", first.row,
                                       is_own ? own->second.why : CauseOf(first, set_.scenarios));
  if (sums.failed > 1) absl::StrAppendFormat(&status, " (and %d more)", sums.failed - 1);
  return status;
}

std::string CauseOf(const client::FailedPosition& failure, const client::Scenarios& scenarios) {
  const std::string cause(Fault(failure.status));
  if (!failure.scenario) return cause;
  return "in scenario " + Quote(scenarios.list[*failure.scenario].name) + ", " + cause;
}

}  // namespace warpcalc::cli
