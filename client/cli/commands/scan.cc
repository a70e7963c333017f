#include <cmath>
#include <cstring>
#include <memory>
#include <utility>

#include "absl/strings/ascii.h"
#include "client/cli/commands/commands.h"
#include "client/cli/commands/scan_output.h"
#include "client/cli/input.h"
#include "client/cli/report.h"
#include "client/cli/text/numbers.h"
#include "client/cli/text/words.h"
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

absl::StatusOr<ScanSource> SourceOf(const ScanFlags& flags) {
  ScanSource source = flags.source;
  SeriesSettings& series = source.series;
  if (series.keys && !series.items) return Invalid("--by needs --column");
  if (series.keys_may_return && !series.keys) return Invalid("--runs needs --by");
  if (flags.coefficient.has_value() != (flags.op == v1::SCAN_OP_LINEAR))
    return Invalid("--op linear and --coefficient go together");
  if (flags.coefficient && series.items && !ParseNumber<double>(*flags.coefficient))
    series.coefficients = flags.coefficient;
  const bool bitwise =
      flags.op == v1::SCAN_OP_AND || flags.op == v1::SCAN_OP_OR || flags.op == v1::SCAN_OP_XOR;
  source.default_dtype = &ScanType::Named(bitwise ? "i64" : "f64");
  return source;
}

// Lists packed doubles. In `raw` they would have to be of the items' type.
void AddCoefficients(const std::string& packed, v1::ScanRequest& request) {
  for (size_t at = 0; at < packed.size(); at += sizeof(double)) {
    double coefficient = 0;
    std::memcpy(&coefficient, &packed[at], sizeof coefficient);
    request.mutable_coefficients()->add_floats(coefficient);
  }
}

// What every message has.
absl::StatusOr<v1::ScanRequest> CommonPart(const ScanFlags& flags, const ScanSource& source,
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

  const auto unfit = [](const char* flag, const std::string& text, const ScanType& type) {
    return Invalid("%s: got %s, expected a number that fits %s", flag, Quote(text), type.name);
  };
  if (flags.initial && !result.parse(*flags.initial, *settings.mutable_initial()->mutable_raw()))
    return unfit("--initial", *flags.initial, result);
  if (flags.coefficient && !source.series.coefficients) {
    const ScanType& type = ScanType::Named("f64");
    std::string raw;
    if (!type.parse(*flags.coefficient, raw))
      return unfit("--coefficient", *flags.coefficient, type);
    AddCoefficients(raw, request);
  }
  return request;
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
  const absl::StatusOr<v1::ScanRequest> common = CommonPart(flags, *source, input, result);
  WARPCALC_TRY(common.status());

  ScanOutput output(input, result, source->reverse, context.output);
  Report report(context.console, "item");
  const bool may_round =
      input.holds_integers() && (flags.op == v1::SCAN_OP_SUM || flags.op == v1::SCAN_OP_PRODUCT);
  bool rounded = false;
  WARPCALC_TRY(context.client.ScanStream(
      [&](v1::ScanRequest& request) {
        Stretch stretch;
        absl::StatusOr<bool> more = input.Read(stretch, output.echo());
        report.Sending(stretch.items.size() / input.type->bytes, input.share());
        request = *common;
        request.mutable_items()->set_raw(std::move(stretch.items));
        AddCoefficients(stretch.coefficients, request);
        request.mutable_boundaries()->Add(stretch.boundaries.begin(), stretch.boundaries.end());
        return more;
      },
      [&](const v1::ScanResponse& response) {
        const std::string& raw = response.items().raw();
        report.Add(response.usage(), raw.size() / result.bytes);
        rounded = rounded || (may_round && ReachesTwoToThe53(raw));
        return output.Take(raw);
      }));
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
           Switch("--wrap", "Let integers wrap instead of failing", flags->wrap),
           Switch("--widen", "Give 64-bit results for 32-bit items", flags->widen),
           Text("--initial", "X", "The value that each segment starts from", flags->initial),
           Text("--coefficient", "A|NAME",
                "For linear: x[i] = A * x[i-1] + item[i]; a number or a column",
                flags->coefficient),
           Text("--column", "NAME", "Read CSV, scan this column and append the results",
                source.series.items),
           Text("--by", "NAME", "Start afresh for each group; the file is sorted by this column",
                source.series.keys),
           Switch("--runs", "With --by, let a value come back, and start afresh when it does",
                  source.series.keys_may_return),
           Count("--row-length", "Start afresh every so many items", UINT64_MAX,
                 [&source](uint64_t length) { source.series.row_length = length; })},
      .run = [flags](const Context& context) { return Run(*flags, context); }};
  AddDialectFlags(source.dialect, command.flags);
  AddIntegerFlags(source.dialect, command.flags);
  return command;
}

}  // namespace warpcalc::cli
