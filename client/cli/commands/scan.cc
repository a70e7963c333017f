#include <cmath>
#include <cstring>
#include <memory>
#include <utility>

#include "absl/strings/ascii.h"
#include "client/cli/args/file_flags.h"
#include "client/cli/commands/commands.h"
#include "client/cli/commands/scan/groups.h"
#include "client/cli/commands/scan/output.h"
#include "client/cli/io/report.h"
#include "client/cli/text/numbers.h"
#include "client/cli/text/words.h"
#include "client/cpp/failure.h"
#include "warpcalc/client.h"

namespace warpcalc::cli {
namespace {

struct ScanFlags {
  ScanSource source;
  v1::ScanOp op = v1::SCAN_OP_SUM;
  bool exclusive = false;
  bool wrap = false;
  bool widen = false;
  std::optional<std::string> initial;
  std::optional<std::string> coefficient;  // a number, or else a column
};

bool HasGroups(const SeriesSettings& series) { return series.keys && !series.runs; }

absl::StatusOr<ScanSource> SourceOf(const ScanFlags& flags) {
  ScanSource source = flags.source;
  SeriesSettings& series = source.series;
  if (series.keys && !series.items) return Invalid("--by needs --column");
  if (series.runs && !series.keys) return Invalid("--runs needs --by");
  if (HasGroups(series)) source.reverse = false;  // Groups sends their items backwards
  if (flags.coefficient.has_value() != (flags.op == v1::SCAN_OP_LINEAR))
    return Invalid("--op linear and --coefficient go together");
  if (flags.coefficient && series.items && !ParseNumber<double>(*flags.coefficient))
    series.coefficients = flags.coefficient;
  const bool bitwise =
      flags.op == v1::SCAN_OP_AND || flags.op == v1::SCAN_OP_OR || flags.op == v1::SCAN_OP_XOR;
  source.default_dtype = &ScanType::Named(bitwise ? "i64" : "f64");
  return source;
}

// What every message has.
absl::StatusOr<v1::ScanRequest> CommonRequest(const ScanFlags& flags, const ScanSource& source,
                                              const ScanInput& input, const ScanType& result) {
  v1::DataType dtype = v1::DATA_TYPE_UNSPECIFIED;
  if (!v1::DataType_Parse("DATA_TYPE_" + absl::AsciiStrToUpper(std::string(input.type->name)),
                          &dtype))
    return absl::InternalError("the protocol lacks a dtype");
  v1::ScanRequest request;
  v1::ScanSettings& settings = *request.mutable_settings();
  settings.set_op(flags.op);
  settings.set_dtype(dtype);
  settings.set_exclusive(flags.exclusive);
  settings.set_reverse(source.reverse);
  settings.set_widen(flags.widen);
  settings.set_row_length(input.row_length);
  if (flags.wrap) settings.set_overflow(v1::OVERFLOW_WRAP);

  if (flags.initial && !result.parse(*flags.initial, *settings.mutable_initial()->mutable_raw())) {
    return Invalid("--initial: got %s, expected a number that fits %s", Quote(*flags.initial),
                   result.name);
  }
  if (flags.coefficient && !source.series.coefficients) {
    const std::optional<double> coefficient = ParseNumber<double>(*flags.coefficient);
    if (!coefficient)
      return Invalid("--coefficient: got %s, expected a number", Quote(*flags.coefficient));
    request.mutable_coefficients()->add_floats(*coefficient);
  }
  return request;
}

// The packed item that changes no result, and so can stand in for a missing one.
std::string NeutralItem(v1::ScanOp op, const ScanType& type) {
  std::string text = op == v1::SCAN_OP_PRODUCT ? "1" : "0";
  if (op == v1::SCAN_OP_MIN) text = type.highest();
  if (op == v1::SCAN_OP_MAX || op == v1::SCAN_OP_LOGSUMEXP) text = type.lowest();
  std::string raw;
  type.parse(text, raw);
  return op == v1::SCAN_OP_AND ? std::string(type.bytes, '\xFF') : raw;
}

// Adds a stretch to a request that is a copy of the common one.
void AddStretch(Stretch& stretch, const std::string& neutral, v1::ScanRequest& request) {
  auto& coefficients = *request.mutable_coefficients()->mutable_floats();
  coefficients.Add(stretch.coefficients.begin(), stretch.coefficients.end());
  const std::string& missing = stretch.missing;
  for (size_t i = missing.find('\1'); i != std::string::npos; i = missing.find('\1', i + 1)) {
    neutral.copy(&stretch.items[i * neutral.size()], neutral.size());
    if (coefficients.empty()) continue;
    const double for_all = coefficients[0];
    while (coefficients.size() < std::ssize(missing)) coefficients.Add(for_all);
    coefficients[static_cast<int>(i)] = 1;
  }
  request.mutable_items()->set_raw(std::move(stretch.items));
  request.mutable_boundaries()->Add(stretch.boundaries.begin(), stretch.boundaries.end());
}

// For packed f64, which holds every integer below 2^53.
bool ReachesTwoToThe53(const std::string& raw) {
  for (size_t at = 0; at + sizeof(double) <= raw.size(); at += sizeof(double)) {
    double result = 0;
    std::memcpy(&result, &raw[at], sizeof result);
    if (std::fabs(result) >= 0x1p53) return true;
  }
  return false;
}

Outcome Run(const ScanFlags& flags, const Context& context) {
  const absl::StatusOr<ScanSource> source = SourceOf(flags);
  WARPCALC_TRY(source.status());
  const auto opened = ScanInput::Open(*source, context.console);
  WARPCALC_TRY(opened.status());
  ScanInput& input = **opened;
  const ScanType& result = flags.widen ? input.type->Widened() : *input.type;
  const absl::StatusOr<v1::ScanRequest> common = CommonRequest(flags, *source, input, result);
  WARPCALC_TRY(common.status());

  ScanOutput output(input, result, *source, context.output);
  Report report(context.console, "item");
  const auto read = [&](Stretch& stretch) {
    absl::StatusOr<bool> more = input.Read(stretch, output.echo());
    if (!more.value_or(false)) return more;
    const absl::Status kept = output.gaps().Keep(stretch);
    return kept.ok() ? more : kept;
  };
  std::optional<Groups> groups;
  if (HasGroups(source->series)) {
    groups.emplace(*input.type, result, source->series.row_length);
    absl::StatusOr<bool> more;
    for (Stretch stretch; (more = read(stretch)).value_or(false); stretch = {}) {
      groups->Add(stretch);
      context.console.ShowProgress(input.share(), "reading the groups");
    }
    WARPCALC_TRY(more.status());
    groups->Arrange(flags.source.reverse);
  }

  const std::string neutral = NeutralItem(flags.op, *input.type);
  const bool may_round =
      input.holds_integers() && (flags.op == v1::SCAN_OP_SUM || flags.op == v1::SCAN_OP_PRODUCT);
  bool rounded = false;
  const absl::Status status = context.client.ScanStream(
      [&](v1::ScanRequest& request) {
        Stretch stretch;
        absl::StatusOr<bool> more = groups ? groups->Read(stretch) : read(stretch);
        report.Sending(stretch.missing.size(), groups ? groups->share() : input.share());
        if (more.ok()) AddStretch(stretch, neutral, request = *common);
        return more;
      },
      [&](const v1::ScanResponse& response) {
        const std::string& raw = response.items().raw();
        report.Add(response.usage(), raw.size() / result.bytes);
        rounded = rounded || (may_round && ReachesTwoToThe53(raw));
        return groups ? groups->Take(raw) : output.Take(raw);
      });
  if (const v1::ErrorDetail detail = client::DetailOf(status); groups && detail.has_index())
    return client::OverflowAt(status, groups->RowOf(detail.index()), /*counts_back=*/false);
  WARPCALC_TRY(status);
  if (groups) WARPCALC_TRY(output.Take(groups->results()));
  WARPCALC_TRY(output.Finish(context.console));
  if (rounded && input.holds_integers())
    context.console.Note("results from 2^53 up are rounded; --dtype i64 or u64 keeps them exact");
  report.Print();
  return 0;
}

}  // namespace

Command ScanCommand() {
  const auto flags = std::make_shared<ScanFlags>();
  ScanSource& source = flags->source;
  std::vector<std::pair<std::string, const ScanType*>> types;
  for (const ScanType& type : ScanType::All()) types.emplace_back(type.name, &type);
  Command command{
      .name = "scan",
      .summary = "Compute running sums, products, extremes and the like",
      .examples = {"seq 5 | warpcalc scan - --dtype i64",
                   "warpcalc scan trades.csv --column gain --by ticker",
                   "warpcalc scan angles.npy --op max --exclusive -o horizon.npy"},
      .flags =
          {Text("FILE", "FILE",
                "One number a line, CSV with --column, or a .npy file; - for standard input",
                source.file),
           Choice<v1::ScanOp>("--op", "What to accumulate (default: sum)", flags->op,
                              {{"sum", v1::SCAN_OP_SUM},
                               {"min", v1::SCAN_OP_MIN},
                               {"max", v1::SCAN_OP_MAX},
                               {"product", v1::SCAN_OP_PRODUCT},
                               {"and", v1::SCAN_OP_AND},
                               {"or", v1::SCAN_OP_OR},
                               {"xor", v1::SCAN_OP_XOR},
                               {"logsumexp", v1::SCAN_OP_LOGSUMEXP},
                               {"linear", v1::SCAN_OP_LINEAR}}),
           Choice("--dtype",
                  "The type of items and results (default: a .npy file's own, i64 for and, or and "
                  "xor, or else f64)",
                  source.dtype, types),
           Switch("--exclusive", "Leave each item out of its own result", flags->exclusive),
           Switch("--reverse", "Scan from the last item to the first", source.reverse),
           Switch("--skipna", "Skip NaN, as an empty cell is skipped", source.skip_nan),
           Switch("--wrap", "Let integers wrap instead of failing", flags->wrap),
           Switch("--widen", "Give 64-bit results for 32-bit items", flags->widen),
           Text("--initial", "X", "The value that each segment starts from", flags->initial),
           Text("--coefficient", "A|NAME",
                "For linear: x[i] = A * x[i-1] + item[i]; a number or a column",
                flags->coefficient),
           Text("--column", "NAME", "Read CSV, scan this column and append the results",
                source.series.items),
           Text("--by", "NAME",
                "Scan apart each group of rows that have the same text in this column",
                source.series.keys),
           Switch("--runs", "With --by, start afresh wherever the text changes",
                  source.series.runs),
           Count("--row-length", "Start afresh every so many items", UINT64_MAX,
                 [&source](uint64_t length) { source.series.row_length = length; })},
      .run = [flags](const Context& context) { return Run(*flags, context); },
      .writes_npy = true};
  AddDialectFlags(source.dialect, command.flags);
  AddIntegerFlags(source.dialect, command.flags);
  return command;
}

}  // namespace warpcalc::cli
