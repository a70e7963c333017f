#include <memory>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "client/cli/args/file_flags.h"
#include "client/cli/commands/bigint/folds.h"
#include "client/cli/commands/commands.h"
#include "client/cli/io/row_run.h"
#include "client/cli/text/bigint/integers.h"
#include "client/cli/text/words.h"

namespace warpcalc::cli {
namespace {

constexpr const char* kUnknownOp =
    "op must be add, sub, mul, divmod, modmul, modexp, modinv, gcd, isprime, isqrt or pow";

std::optional<v1::BigintOp> ParseOp(std::string_view name) {
  v1::BigintOp op = v1::BIGINT_OP_UNSPECIFIED;
  const bool known =
      v1::BigintOp_Parse("BIGINT_OP_" + absl::AsciiStrToUpper(std::string(name)), &op);
  if (!known || op == v1::BIGINT_OP_UNSPECIFIED) return std::nullopt;
  return op;
}

v1::BigintFold ParseFold(const std::string& name) {
  v1::BigintFold fold = v1::BIGINT_FOLD_UNSPECIFIED;
  return v1::BigintFold_Parse(
             "BIGINT_FOLD_" + absl::StrReplaceAll(absl::AsciiStrToUpper(name), {{"-", "_"}}), &fold)
             ? fold
             : v1::BIGINT_FOLD_UNSPECIFIED;
}

std::string_view OperandsOf(v1::BigintOp op) {
  if (op == v1::BIGINT_OP_ISPRIME || op == v1::BIGINT_OP_ISQRT) return "A";
  if (op == v1::BIGINT_OP_MODINV) return "A M";
  return op == v1::BIGINT_OP_MODMUL || op == v1::BIGINT_OP_MODEXP ? "A B M" : "A B";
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

class OperationRun : BigintRun {
 public:
  using BigintRun::BigintRun;

  Outcome One() {
    const std::optional<v1::BigintOp> op = ParseOp(flags_.words[0]);
    if (!op) return Invalid("%s, or else sum, product or batch-gcd", kUnknownOp);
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
};

Outcome Run(const BigintFlags& flags, const Context& context) {
  const v1::BigintFold fold =
      flags.words.empty() ? v1::BIGINT_FOLD_UNSPECIFIED : ParseFold(flags.words[0]);
  if (fold == v1::BIGINT_FOLD_SUM || fold == v1::BIGINT_FOLD_PRODUCT)
    return RunFold(fold, flags, context);
  if (flags.modulus) return Invalid("--modulus is for sum and product");
  if (flags.by) return Invalid("--by is for sum and product");
  if (fold == v1::BIGINT_FOLD_BATCH_GCD) return RunBatchGcd(flags, context);
  OperationRun run(flags, context);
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
                   "warpcalc bigint product --file factors.csv --modulus 1000000007",
                   "warpcalc bigint sum --file amounts.csv --by account",
                   "warpcalc bigint batch-gcd --file moduli.csv"},
      .flags =
          {{.names = "OPERATION",
            .value = "WORD",
            .help =
                "add|sub|mul|divmod|gcd|pow A B, modmul|modexp A B M, modinv A M, isprime|isqrt A, "
                "sum|product A..., or batch-gcd; each is decimal, 0x hex, or @FILE",
            .take = take_word,
            .choices = {"add", "sub", "mul", "divmod", "gcd", "modmul", "modexp", "modinv",
                        "isprime", "isqrt", "pow", "sum", "product", "batch-gcd"},
            .repeats = true},
           Text("--file", "FILE",
                "CSV with op,a,b,m, or for sum, product and batch-gcd with a; batch-gcd also takes "
                "one number a line; - for standard input",
                flags->file),
           Text("--modulus", "M", "For sum and product", flags->modulus),
           Text("--by", "COLUMN", "A sum or product for the rows with each text in this column",
                flags->by),
           Switch("--floor", "Round quotients down, not towards zero", flags->floor),
           Switch("--hex", "Print hex, which is quicker and has no limit of its own", flags->hex)},
      .run = [flags](const Context& context) { return Run(*flags, context); }};
  AddColumnFlags(flags->dialect, command.flags);
  AddDialectFlags(flags->dialect, command.flags);
  AddIntegerFlags(flags->dialect, command.flags);
  return command;
}

}  // namespace warpcalc::cli
