#include <algorithm>
#include <span>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "client/cli/commands.h"
#include "client/cli/report.h"
#include "client/cli/table.h"

namespace warpcalc::cli {
namespace {

constexpr size_t kBytesPerMessage = size_t{3} << 20;
constexpr int kRowsPerMessage = 32768;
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

std::vector<std::string> OperandsOf(v1::BigintOp op) {
  if (op == v1::BIGINT_OP_ISPRIME) return {"A"};
  if (op == v1::BIGINT_OP_MODINV) return {"A", "M"};
  if (op == v1::BIGINT_OP_MODMUL || op == v1::BIGINT_OP_MODEXP) return {"A", "B", "M"};
  return {"A", "B"};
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

bool IsInteger(std::string_view text) {
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  const bool hex = text.starts_with("0x") || text.starts_with("0X");
  text.remove_prefix(hex ? 2 : 0);
  return !text.empty() &&
         std::ranges::all_of(text, hex ? absl::ascii_isxdigit : absl::ascii_isdigit);
}

// A comma would split the cell in two, and a stray byte would spoil the whole message. Such a cell
// is no numeral anyway, so it is sent empty, which the server reports as malformed.
void AppendOperand(std::string_view cell, v1::Integers& column) {
  if (column.has_text()) *column.mutable_text() += ',';
  const bool safe =
      std::ranges::all_of(cell, [](char c) { return c != ',' && absl::ascii_isprint(c); });
  column.mutable_text()->append(safe ? cell : "");
}

// "@FILE" stands for the numeral in that file, which a command line may be too short for.
absl::Status AppendWord(const std::string& word, v1::Integers& column) {
  std::string numeral = word;
  if (word.starts_with('@')) {
    absl::StatusOr<LineReader> lines = LineReader::Open(word.substr(1));
    if (!lines.ok()) return lines.status();
    numeral.clear();
    absl::StatusOr<bool> more;
    for (std::string line; (more = lines->Read(line)).value_or(false);) {
      absl::StripAsciiWhitespace(&line);
      if (!line.empty() && !numeral.empty())
        return lines->Error("expected one number, on one line");
      if (!line.empty()) numeral.swap(line);
    }
    if (!more.ok()) return more.status();
  }
  AppendOperand(numeral, column);
  return absl::OkStatus();
}

v1::BigintRequest NewRequest(const BigintFlags& flags) {
  v1::BigintRequest request;
  request.set_floor(flags.floor);
  request.set_result_form(flags.hex ? v1::INTEGER_FORM_HEX : v1::INTEGER_FORM_DECIMAL);
  return request;
}

// For a request with one result. Only a stream takes any size.
absl::StatusOr<v1::BigintResponse> Ask(const client::Client& client, v1::BigintRequest request,
                                       Report& report) {
  v1::BigintResponse answer;
  bool sent = false;
  const absl::Status status = client.BigintStream(
      [&](v1::BigintRequest& next) {
        next.Swap(&request);
        return !std::exchange(sent, true);
      },
      [&](const v1::BigintResponse& response) {
        report.Add((answer = response).usage());
        return absl::OkStatus();
      });
  if (!status.ok()) return status;
  if (answer.status_size() != 1) return absl::InternalError("the server did not answer one row");
  const std::string fault(Fault(answer.status(0)));
  if (!fault.empty()) return absl::InvalidArgumentError(fault);
  return answer;
}

Outcome Print(const absl::StatusOr<v1::BigintResponse>& answer, std::ostream& out) {
  if (!answer.ok()) return answer.status();
  out << answer->result().text() << '\n';
  if (answer->has_remainder()) out << answer->remainder().text() << '\n';
  return 0;
}

Outcome RunOne(const client::Client& client, const BigintFlags& flags, std::ostream& out) {
  const std::optional<v1::BigintOp> op = ParseOp(flags.words[0]);
  if (!op) return absl::InvalidArgumentError(std::string(kUnknownOp) + ", or else sum or product");
  const std::vector<std::string> names = OperandsOf(*op);
  if (flags.words.size() != 1 + names.size())
    return absl::InvalidArgumentError(flags.words[0] + " takes " + absl::StrJoin(names, " "));
  v1::BigintRequest request = NewRequest(flags);
  request.add_op(*op);
  for (size_t i = 0; i < names.size(); ++i) {
    v1::Integers* const column = names[i] == "A"   ? request.mutable_a()
                                 : names[i] == "B" ? request.mutable_b()
                                                   : request.mutable_m();
    if (absl::Status status = AppendWord(flags.words[1 + i], *column); !status.ok()) return status;
  }
  Report report;
  const Outcome outcome = Print(Ask(client, std::move(request), report), out);
  if (outcome.ok()) report.Print(1, "operation");
  return outcome;
}

// Folds the file a message at a time, and puts those results in `total` to be folded in turn.
absl::StatusOr<uint64_t> FoldFile(const client::Client& client, const std::string& path,
                                  v1::BigintRequest& total, Report& report, std::ostream& out) {
  const auto table = Table::Open(path, {{"a"}}, {}, out);
  if (!table.ok()) return table.status();
  v1::BigintRequest empty = total;
  empty.set_result_form(v1::INTEGER_FORM_HEX);
  uint64_t rows = 0;
  const absl::Status status = client.BigintStream(
      [&](v1::BigintRequest& request) -> absl::StatusOr<bool> {
        request = empty;
        for (int i = 0; i < kRowsPerMessage && request.a().text().size() < kBytesPerMessage;
             ++i, ++rows) {
          const absl::StatusOr<bool> more = (*table)->ReadRow(Skip::kEmptyLines);
          if (!more.ok()) return more;
          if (!*more) break;
          if (!IsInteger((*table)->cell(0)))
            return (*table)->Error("a is not a decimal or 0x integer");
          AppendOperand((*table)->cell(0), *request.mutable_a());
        }
        return request.a().has_text();
      },
      [&](const v1::BigintResponse& response) {
        report.Add(response.usage());
        const std::string fault(Fault(response.status(0)));
        AppendOperand(response.result().text(), *total.mutable_a());
        return fault.empty() ? absl::OkStatus() : absl::InvalidArgumentError(fault);
      });
  if (!status.ok()) return status;
  return rows;
}

Outcome RunFold(const client::Client& client, const BigintFlags& flags, std::ostream& out) {
  if (flags.file.empty() == (flags.words.size() == 1))
    return absl::InvalidArgumentError(flags.words[0] + " takes either numbers or --file FILE");
  v1::BigintRequest request = NewRequest(flags);
  request.set_fold(ParseFold(flags.words[0]));
  absl::Status status;
  if (flags.modulus) status = AppendWord(*flags.modulus, *request.mutable_m());
  for (const std::string& word : std::span(flags.words).subspan(1))
    status.Update(AppendWord(word, *request.mutable_a()));
  if (!status.ok()) return status;

  Report report;
  const absl::StatusOr<uint64_t> values = flags.file.empty()
                                              ? flags.words.size() - 1
                                              : FoldFile(client, flags.file, request, report, out);
  if (!values.ok()) return values;
  const Outcome outcome = Print(Ask(client, std::move(request), report), out);
  if (outcome.ok()) report.Print(*values, "value");
  return outcome;
}

absl::StatusOr<bool> ReadRows(Table& table, v1::BigintRequest& request) {
  const auto bytes = [&] {
    return request.a().text().size() + request.b().text().size() + request.m().text().size();
  };
  while (request.op_size() < kRowsPerMessage && bytes() < kBytesPerMessage) {
    absl::StatusOr<bool> more = table.ReadRow();
    if (!more.ok()) return more;
    if (!*more) break;
    const std::optional<v1::BigintOp> op = ParseOp(table.cell(0));
    request.add_op(op.value_or(v1::BIGINT_OP_ADD));
    AppendOperand(op ? table.cell(1) : "", *request.mutable_a());
    AppendOperand(table.cell(2), *request.mutable_b());
    AppendOperand(table.cell(3), *request.mutable_m());
    table.Sent(op ? "" : kUnknownOp);
  }
  return request.op_size() > 0;
}

Outcome RunFile(const client::Client& client, const BigintFlags& flags, std::ostream& out) {
  const auto opened = Table::Open(flags.file, {{"op"}, {"a"}, {"b", false}, {"m", false}},
                                  {"result", "remainder"}, out);
  if (!opened.ok()) return opened.status();
  Table& table = **opened;

  Report report;
  const absl::Status status = client.BigintStream(
      [&](v1::BigintRequest& request) { return ReadRows(table, request = NewRequest(flags)); },
      [&](const v1::BigintResponse& response) {
        report.Add(response.usage());
        const Record results = absl::StrSplit(response.result().text(), ',');
        Record remainders = absl::StrSplit(response.remainder().text(), ',');
        remainders.resize(results.size());
        absl::Status written;
        for (int row = 0; row < response.status_size(); ++row) {
          written.Update(table.Answer(Record{results.at(row), remainders.at(row)},
                                      Fault(response.status(row))));
        }
        return written;
      });
  if (!status.ok()) return status;
  report.Print(table.rows(), "operation");
  return table.Finish();
}

}  // namespace

Outcome Run(const client::Client& client, const BigintFlags& flags, std::ostream& out) {
  if (!flags.words.empty() && ParseFold(flags.words[0]) != v1::BIGINT_FOLD_UNSPECIFIED)
    return RunFold(client, flags, out);
  if (flags.modulus) return absl::InvalidArgumentError("--modulus is for sum and product");
  if (flags.words.empty() == flags.file.empty())
    return absl::InvalidArgumentError("bigint takes either OP A [B [M]] or --file FILE");
  return flags.file.empty() ? RunOne(client, flags, out) : RunFile(client, flags, out);
}

}  // namespace warpcalc::cli
