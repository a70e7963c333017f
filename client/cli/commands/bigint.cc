#include <memory>
#include <span>
#include <sstream>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "client/cli/args/file_flags.h"
#include "client/cli/commands/commands.h"
#include "client/cli/io/row_run.h"
#include "client/cli/text/bigint/integers.h"
#include "client/cli/text/numbers.h"
#include "client/cli/text/words.h"
#include "client/cpp/in_flight.h"
#include "warpcalc/client.h"

namespace warpcalc::cli {
namespace {

struct BigintFlags {
  std::string file;
  Dialect dialect;
  std::vector<std::string> words;      // an operation and its operands
  std::optional<std::string> modulus;  // of a fold
  bool floor = false;
  bool hex = false;
};

constexpr size_t kEnoughBytesInChunk = size_t{5} << 19;
constexpr const char* kUnknownOp =
    "op must be add, sub, mul, divmod, modmul, modexp, modinv, gcd or isprime";

std::optional<v1::BigintOp> ParseOp(std::string_view name) {
  v1::BigintOp op = v1::BIGINT_OP_UNSPECIFIED;
  const bool known =
      v1::BigintOp_Parse("BIGINT_OP_" + absl::AsciiStrToUpper(std::string(name)), &op);
  if (!known || op == v1::BIGINT_OP_UNSPECIFIED) return std::nullopt;
  return op;
}

v1::BigintFold ParseFold(const std::string& name) {
  v1::BigintFold fold = v1::BIGINT_FOLD_UNSPECIFIED;
  return v1::BigintFold_Parse("BIGINT_FOLD_" + absl::AsciiStrToUpper(name), &fold)
             ? fold
             : v1::BIGINT_FOLD_UNSPECIFIED;
}

std::string_view OperandsOf(v1::BigintOp op) {
  if (op == v1::BIGINT_OP_ISPRIME) return "A";
  if (op == v1::BIGINT_OP_MODINV) return "A M";
  return op == v1::BIGINT_OP_MODMUL || op == v1::BIGINT_OP_MODEXP ? "A B M" : "A B";
}

std::string_view Fault(v1::BigintStatus status) {
  switch (status) {
    case v1::BIGINT_STATUS_OK:
      return "";
    case v1::BIGINT_STATUS_MALFORMED:
      return "an operand is missing or is not a decimal or 0x integer";
    case v1::BIGINT_STATUS_MODULUS_NOT_POSITIVE:
      return "the modulus must be positive";
    case v1::BIGINT_STATUS_DIVISION_BY_ZERO:
      return "division by zero";
    case v1::BIGINT_STATUS_NO_INVERSE:
      return "there is no inverse: the number and the modulus have a common factor";
    default:
      return "refused for a reason that this client is too old to know";
  }
}

void AppendOperand(std::string_view integer, v1::Integers& column) {
  if (column.has_text()) *column.mutable_text() += ',';
  column.mutable_text()->append(integer);
}

// The line of each row of the chunks in flight.
using Lines = client::InFlight<std::vector<uint64_t>>;

// The server refuses an operand by its place in a request, such as a[12], which becomes its line.
absl::Status WithLine(const absl::Status& status, const Sheet& sheet, const Lines& lines) {
  const std::string field = client::DetailOf(status).field();
  const std::vector<std::string> words = absl::StrSplit(field, absl::ByAnyChar("[]"));
  const size_t row =
      words.size() == 3 ? ParseNumber<size_t>(words[1]).value_or(SIZE_MAX) : SIZE_MAX;
  if (lines.oldest() == nullptr || row >= lines.oldest()->size()) return status;
  return {status.code(),
          absl::StrFormat("%s, line %d: %s", sheet.name(), (*lines.oldest())[row],
                          absl::StrReplaceAll(status.message(), {{field, words[0]}}))};
}

// Packs a chunk of a file's operations into a request.
struct OperationChunk {
  bool full() const {
    return request.a().text().size() + request.b().text().size() + request.m().text().size() >=
           kEnoughBytesInChunk;
  }

  std::string_view Add(OperationReader& reader) {
    const std::optional<v1::BigintOp> op = ParseOp(reader.op());
    const auto& [a, b, m] = reader.operands();
    if (op)
      reader.NoteUnused(OperandsOf(*op).find('B') != std::string_view::npos,
                        OperandsOf(*op).ends_with('M'));
    request.add_op(op.value_or(v1::BIGINT_OP_ADD));
    AppendOperand(op ? std::string_view(a) : "", *request.mutable_a());
    AppendOperand(b, *request.mutable_b());
    AppendOperand(m, *request.mutable_m());
    lines.push_back(reader.line());
    return op ? "" : kUnknownOp;
  }

  v1::BigintRequest& request;
  std::vector<uint64_t> lines;
};

absl::Status Answer(const v1::BigintResponse& reply, RowRun& run) {
  Record results = absl::StrSplit(reply.result().text(), ',');
  Record remainders = absl::StrSplit(reply.remainder().text(), ',');
  if (std::ssize(results) < reply.status_size())
    return absl::InternalError("the server's reply has columns of different lengths");
  remainders.resize(results.size());
  return run.Answer(reply, [&](int row, Record& cells) {
    cells[0] = std::move(results[row]);
    cells[1] = std::move(remainders[row]);
    return Fault(reply.status(row));
  });
}

// A file of integers, which is read no further than the server's longest operand.
struct IntegerFile {
  std::unique_ptr<Input> input;
  DigitLimits limits;
};

class BigintRun {
 public:
  BigintRun(const BigintFlags& flags, const Context& context) : flags_(flags), context_(context) {}

  Outcome One() {
    const std::optional<v1::BigintOp> op = ParseOp(flags_.words[0]);
    if (!op) return Invalid("%s, or else sum or product", kUnknownOp);
    const std::vector<std::string> names = absl::StrSplit(std::string(OperandsOf(*op)), ' ');
    if (flags_.words.size() != 1 + names.size())
      return Invalid("%s takes %s", flags_.words[0], OperandsOf(*op));
    v1::BigintRequest request = NewRequest();
    request.add_op(*op);
    for (size_t i = 0; i < names.size(); ++i) {
      v1::Integers* const column = names[i] == "A"   ? request.mutable_a()
                                   : names[i] == "B" ? request.mutable_b()
                                                     : request.mutable_m();
      WARPCALC_TRY(AppendWord(flags_.words[1 + i], *column));
    }
    Report report(context_.console, "operation");
    return AskAndPrint(std::move(request), 1, report);
  }

  Outcome Fold() {
    if (flags_.file.empty() == (flags_.words.size() == 1))
      return Invalid("%s takes either numbers or --file FILE", flags_.words[0]);
    v1::BigintRequest request = NewRequest();
    request.set_fold(ParseFold(flags_.words[0]));
    if (flags_.modulus) WARPCALC_TRY(AppendWord(*flags_.modulus, *request.mutable_m()));
    for (const std::string& word : std::span(flags_.words).subspan(1))
      WARPCALC_TRY(AppendWord(word, *request.mutable_a()));
    Report report(context_.console, "value");
    if (!flags_.file.empty()) WARPCALC_TRY(FoldFile(request, report));
    return AskAndPrint(std::move(request), flags_.words.size() - 1, report);
  }

  Outcome Rows() {
    const absl::StatusOr<IntegerFile> file = Open(flags_.file);
    WARPCALC_TRY(file.status());
    OperationReader reader(file->input->sheet(), file->limits);
    WARPCALC_TRY(reader.Start());
    RowRun run(*file->input, {.results = {"result", "remainder"}, .big_integers = true},
               "operation", context_.output, context_.console);
    Lines lines;
    const absl::Status status = context_.client.BigintStream(
        [&](v1::BigintRequest& request) {
          OperationChunk chunk{request = NewRequest()};
          absl::StatusOr<bool> more = run.Fill(reader, chunk);
          if (more.ok()) lines.Sent(std::move(chunk.lines), request.op_size());
          return more;
        },
        [&](const v1::BigintResponse& response) {
          lines.Answered(response.status_size());
          return Answer(response, run);
        });
    WARPCALC_TRY(WithLine(status, file->input->sheet(), lines));
    return run.Finish();
  }

 private:
  v1::BigintRequest NewRequest() const {
    v1::BigintRequest request;
    request.set_floor(flags_.floor);
    request.set_result_form(flags_.hex ? v1::INTEGER_FORM_HEX : v1::INTEGER_FORM_DECIMAL);
    return request;
  }

  absl::StatusOr<IntegerFile> Open(const std::string& path) const {
    auto input = Input::Open(path, flags_.dialect, context_.console);
    WARPCALC_TRY(input.status());
    const absl::StatusOr<v1::GetInfoResponse> info = context_.client.GetInfo();
    WARPCALC_TRY(info.status());
    return IntegerFile{*std::move(input),
                       {info->limits().decimal_digits(), info->limits().operand_bits() / 4}};
  }

  // "@FILE" stands for the numeral in that file, which a command line may be too short for.
  absl::StatusOr<std::string> IntegerOf(const std::string& word) const {
    if (IsPlainInteger(word)) return word;
    if (word.starts_with('@')) {
      const absl::StatusOr<IntegerFile> file = Open(word.substr(1));
      WARPCALC_TRY(file.status());
      return ReadOneInteger(file->input->sheet(), file->limits);
    }
    if (!IsNumber(word)) return Invalid("%s is not a decimal or 0x integer", Quote(word));
    std::istringstream text(word);
    Sheet sheet(text, "an operand", flags_.dialect,
                [&](const std::string& note) { context_.console.Note(note); });
    return ReadOneInteger(sheet, {word.size(), word.size()});
  }

  absl::Status AppendWord(const std::string& word, v1::Integers& column) const {
    const absl::StatusOr<std::string> integer = IntegerOf(word);
    if (integer.ok()) AppendOperand(*integer, column);
    return integer.status();
  }

  // For a request with one result, which stands for `count` in the report. Only a stream takes any
  // size.
  Outcome AskAndPrint(v1::BigintRequest request, uint64_t count, Report& report) const {
    v1::BigintResponse answer;
    bool sent = false;
    report.Sending(0, std::nullopt);
    WARPCALC_TRY(context_.client.BigintStream(
        [&](v1::BigintRequest& next) {
          next.Swap(&request);
          return !std::exchange(sent, true);
        },
        [&](const v1::BigintResponse& response) {
          answer = response;
          return absl::OkStatus();
        }));
    if (answer.status_size() != 1) return absl::InternalError("the server did not answer one row");
    if (answer.status(0) != v1::BIGINT_STATUS_OK) return Invalid("%s", Fault(answer.status(0)));

    std::vector<Fact> facts = {{"result", answer.result().text(), false}};
    if (answer.has_remainder()) facts.push_back({"remainder", answer.remainder().text(), false});
    if (context_.output.format() == Format::kJson) {
      WARPCALC_TRY(PrintFacts(facts, context_.output));
    } else {
      for (Fact& fact : facts) WARPCALC_TRY(context_.output.Write(fact.value += '\n'));
    }
    report.Add(answer.usage(), count);
    report.Print();
    return 0;
  }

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
    // The modulus is in no line of the file.
    return client::DetailOf(status).field().starts_with('m') ? status
                                                             : WithLine(status, sheet, lines);
  }

  const BigintFlags& flags_;
  const Context& context_;
};

Outcome Run(const BigintFlags& flags, const Context& context) {
  BigintRun run(flags, context);
  if (!flags.words.empty() && ParseFold(flags.words[0]) != v1::BIGINT_FOLD_UNSPECIFIED)
    return run.Fold();
  if (flags.modulus) return Invalid("--modulus is for sum and product");
  if (flags.words.empty() == flags.file.empty())
    return Invalid("bigint takes either OP A [B [M]] or --file FILE");
  return flags.file.empty() ? run.One() : run.Rows();
}

}  // namespace

Command BigintCommand() {
  const auto flags = std::make_shared<BigintFlags>();
  const auto take_word = [flags](const std::string& word) {
    flags->words.push_back(word);
    return IsBlank(word) ? "a word" : "";
  };
  Command command{
      .name = "bigint",
      .summary = "Compute with big integers",
      .examples = {"warpcalc bigint modexp 2 65537 0x7fffffffffffffff",
                   "warpcalc bigint mul @a.txt @b.txt --hex -o product.txt",
                   "warpcalc bigint --file operations.csv",
                   "warpcalc bigint product --file factors.csv --modulus 1000000007"},
      .flags = {{.names = "OPERATION",
                 .value = "WORD",
                 .help = "add|sub|mul|divmod|gcd A B, modmul|modexp A B M, modinv A M, isprime A, "
                         "or sum|product A...; each is decimal, 0x hex, or @FILE",
                 .take = take_word,
                 .choices = {"add", "sub", "mul", "divmod", "gcd", "modmul", "modexp", "modinv",
                             "isprime", "sum", "product"},
                 .repeats = true},
                Text("--file", "FILE",
                     "CSV with op,a,b,m, or for sum and product with a; - for standard input",
                     flags->file),
                Text("--modulus", "M", "For sum and product", flags->modulus),
                Switch("--floor", "Round quotients down, not towards zero", flags->floor),
                Switch("--hex", "Print hex, which is quicker and has no limit of its own",
                       flags->hex)},
      .run = [flags](const Context& context) { return Run(*flags, context); }};
  AddColumnFlags(flags->dialect, command.flags);
  AddDialectFlags(flags->dialect, command.flags);
  AddIntegerFlags(flags->dialect, command.flags);
  return command;
}

}  // namespace warpcalc::cli
