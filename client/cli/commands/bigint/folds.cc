#include "client/cli/commands/bigint/folds.h"

#include <span>

#include "absl/strings/str_split.h"
#include "client/cli/io/row_run.h"
#include "client/cli/text/bigint/integers.h"
#include "client/cli/text/sheet/keys.h"
#include "client/cli/text/words.h"

namespace warpcalc::cli {
namespace {

// The modulus is in no line of the file.
absl::Status WithLineOfValue(const absl::Status& status, const Sheet& sheet, const Lines& lines) {
  return client::DetailOf(status).field().starts_with('m') ? status
                                                           : WithLine(status, sheet, lines);
}

absl::StatusOr<Record> ResultsOf(const v1::BigintResponse& reply) {
  Record results = absl::StrSplit(reply.result().text(), ',');
  if (std::ssize(results) < reply.status_size())
    return absl::InternalError("the server's reply has columns of different lengths");
  return results;
}

// The rows that have one text in the column of keys.
struct Group {
  std::string key;     // as it was first spelt
  std::string values;  // with commas between them
  std::vector<uint64_t> lines;
};

// In the order of their first rows.
absl::StatusOr<std::vector<Group>> ReadGroups(IntegerReader& reader, Sheet& sheet, size_t column) {
  std::vector<Group> groups;
  Keys keys(sheet, column);
  while (true) {
    const absl::StatusOr<std::string_view> integer = reader.Next();
    WARPCALC_TRY(integer.status());
    if (integer->empty()) return groups;
    const uint64_t number = keys.Group();
    const bool is_new = number == groups.size();
    if (is_new) groups.push_back({std::string(Trim(sheet.row()[column]))});
    Group& group = groups[number];
    group.values.append(is_new ? "" : ",").append(*integer);
    group.lines.push_back(sheet.line());
  }
}

// Reads a whole file into one request, for a RowRun.
struct AllValues {
  absl::StatusOr<bool> Next() {
    const absl::StatusOr<std::string_view> integer = reader.Next();
    WARPCALC_TRY(integer.status());
    if (integer->empty()) return false;
    AppendOperand(*integer, *request.mutable_a());
    lines.push_back(sheet.line());
    return true;
  }
  static bool full() { return false; }
  static std::string_view Add(const AllValues& /*reader*/) { return ""; }

  IntegerReader& reader;
  const Sheet& sheet;
  v1::BigintRequest& request;
  std::vector<uint64_t> lines;
};

class FoldRun : BigintRun {
 public:
  using BigintRun::BigintRun;

  Outcome Fold(v1::BigintFold fold) {
    if (flags_.file.empty() == (flags_.words.size() == 1))
      return Invalid("%s takes either numbers or --file FILE", flags_.words[0]);
    if (flags_.by && flags_.file.empty()) return Invalid("--by needs --file FILE");
    v1::BigintRequest request = NewRequest();
    request.set_fold(fold);
    if (flags_.modulus) WARPCALC_TRY(AppendWord(*flags_.modulus, *request.mutable_m()));
    if (flags_.by) return FoldGroups(request);
    for (const std::string& word : std::span(flags_.words).subspan(1))
      WARPCALC_TRY(AppendWord(word, *request.mutable_a()));
    Report report(context_.console, "value");
    if (!flags_.file.empty()) WARPCALC_TRY(FoldFile(request, report));
    return AskAndPrint(std::move(request), flags_.words.size() - 1, report);
  }

  Outcome BatchGcd() const {
    if (flags_.file.empty() || flags_.words.size() > 1)
      return Invalid("batch-gcd takes --file FILE");
    const absl::StatusOr<IntegerFile> file = Open(flags_.file);
    WARPCALC_TRY(file.status());
    Sheet& sheet = file->input->sheet();
    IntegerReader reader(sheet, file->limits);
    WARPCALC_TRY(reader.StartTableOrList());
    RowRun run(*file->input, {.results = {"gcd"}, .big_integers = true}, "value", context_.output,
               context_.console);
    Lines lines;
    bool sent = false;
    const absl::Status status = context_.client.BigintStream(
        [&](v1::BigintRequest& request) -> absl::StatusOr<bool> {
          if (std::exchange(sent, true)) return false;
          AllValues all{reader, sheet, request = NewRequest()};
          request.set_fold(v1::BIGINT_FOLD_BATCH_GCD);
          absl::StatusOr<bool> more = true;
          while (more.value_or(false)) more = run.Fill(all, all);
          WARPCALC_TRY(more.status());
          lines.Sent(all.lines, all.lines.size());
          return !all.lines.empty();
        },
        [&](const v1::BigintResponse& reply) {
          absl::StatusOr<Record> results = ResultsOf(reply);
          WARPCALC_TRY(results.status());
          return run.Answer(reply, [&](int row, Record& cells) {
            cells[0] = std::move((*results)[row]);
            return Fault(reply.status(row));
          });
        });
    WARPCALC_TRY(WithLine(status, sheet, lines));
    return run.Finish();
  }

 private:
  // Folds the file a chunk at a time, and puts those results in `total` to be folded in turn.
  absl::Status FoldFile(v1::BigintRequest& total, Report& report) const {
    const absl::StatusOr<IntegerFile> file = Open(flags_.file);
    WARPCALC_TRY(file.status());
    Sheet& sheet = file->input->sheet();
    IntegerReader reader(sheet, file->limits);
    WARPCALC_TRY(reader.StartTable());
    v1::BigintRequest empty = total;
    empty.set_result_form(v1::INTEGER_FORM_HEX);
    Lines lines;
    const absl::Status status = context_.client.BigintStream(
        [&](v1::BigintRequest& request) -> absl::StatusOr<bool> {
          request = empty;
          std::vector<uint64_t> sent;
          while (sent.size() < kMostRowsInChunk &&
                 request.a().text().size() < kEnoughBytesInChunk) {
            const absl::StatusOr<std::string_view> integer = reader.Next();
            WARPCALC_TRY(integer.status());
            if (integer->empty()) break;
            AppendOperand(*integer, *request.mutable_a());
            sent.push_back(sheet.line());
          }
          report.Sending(sent.size(), file->input->share_read());
          lines.Sent(sent, sent.size());
          return !sent.empty();
        },
        [&](const v1::BigintResponse& response) {
          if (response.status_size() != 1 || lines.oldest() == nullptr)
            return absl::InternalError("the server did not answer one row");
          report.Add(response.usage(), lines.oldest()->size());
          lines.Answered(lines.oldest()->size());
          AppendOperand(response.result().text(), *total.mutable_a());
          const std::string_view fault = Fault(response.status(0));
          return fault.empty() ? absl::OkStatus() : Invalid("%s", fault);
        });
    return WithLineOfValue(status, sheet, lines);
  }

  // Holds the file's values in memory, and sends whole groups in each chunk.
  Outcome FoldGroups(const v1::BigintRequest& settings) const {
    const absl::StatusOr<IntegerFile> file = Open(flags_.file);
    WARPCALC_TRY(file.status());
    Sheet& sheet = file->input->sheet();
    IntegerReader reader(sheet, file->limits);
    WARPCALC_TRY(reader.StartTable());
    const absl::StatusOr<size_t> keys =
        sheet.Require({.name = flags_.by.value_or(""), .named_by_user = true, .lenient = true});
    WARPCALC_TRY(keys.status());
    const absl::StatusOr<std::vector<Group>> groups = ReadGroups(reader, sheet, *keys);
    WARPCALC_TRY(groups.status());

    Printer printer(context_.output, {std::string(Trim(sheet.header()[*keys]))}, {"result"});
    Report report(context_.console, "group");
    report.Sending(groups->size(), 1);
    Lines lines;
    std::span<const Group> unsent = *groups;
    std::span<const Group> unanswered = *groups;
    const absl::Status status = context_.client.BigintStream(
        [&](v1::BigintRequest& request) {
          request = settings;
          std::vector<uint64_t> sent;
          for (; !unsent.empty() && request.a().text().size() < kEnoughBytesInChunk;
               unsent = unsent.subspan(1)) {
            AppendOperand(unsent[0].values, *request.mutable_a());
            request.add_group_sizes(static_cast<uint32_t>(unsent[0].lines.size()));
            sent.insert(sent.end(), unsent[0].lines.begin(), unsent[0].lines.end());
          }
          lines.Sent(std::move(sent), request.group_sizes_size());
          return request.group_sizes_size() > 0;
        },
        [&](const v1::BigintResponse& reply) {
          const absl::StatusOr<Record> results = ResultsOf(reply);
          WARPCALC_TRY(results.status());
          if (std::ssize(unanswered) < reply.status_size())
            return absl::InternalError("the server answered more groups than were sent");
          lines.Answered(reply.status_size());
          report.Add(reply.usage(), reply.status_size());
          for (int i = 0; i < reply.status_size(); ++i, unanswered = unanswered.subspan(1)) {
            if (reply.status(i) != v1::BIGINT_STATUS_OK)
              return Invalid("%s", Fault(reply.status(i)));
            std::string row;
            printer.AddText(0, unanswered[0].key, row);
            printer.AddBigInteger(1, (*results)[i], row);
            WARPCALC_TRY(printer.Print(row));
          }
          return printer.Flush();
        });
    WARPCALC_TRY(WithLineOfValue(status, sheet, lines));
    if (!unanswered.empty()) return absl::InternalError("the server left groups unanswered");
    WARPCALC_TRY(printer.Finish());
    report.Print();
    return 0;
  }
};

}  // namespace

Outcome RunFold(v1::BigintFold fold, const BigintFlags& flags, const Context& context) {
  return FoldRun(flags, context).Fold(fold);
}

Outcome RunBatchGcd(const BigintFlags& flags, const Context& context) {
  return FoldRun(flags, context).BatchGcd();
}

}  // namespace warpcalc::cli
