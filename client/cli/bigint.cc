#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "client/cli/commands.h"
#include "client/cli/report.h"
#include "client/cli/table.h"

namespace warpcalc::cli {
namespace {

constexpr size_t kBytesPerMessage = size_t{3} << 20;
constexpr int kRowsPerMessage = 32768;
constexpr const char* kUnknownOp = "op must be add, sub, mul or modexp";

std::optional<v1::BigintOp> ParseOp(std::string_view name) {
  v1::BigintOp op = v1::BIGINT_OP_UNSPECIFIED;
  const bool known =
      v1::BigintOp_Parse("BIGINT_OP_" + absl::AsciiStrToUpper(std::string(name)), &op);
  if (!known || op == v1::BIGINT_OP_UNSPECIFIED) return std::nullopt;
  return op;
}

std::string_view Fault(v1::BigintStatus status) {
  switch (status) {
    case v1::BIGINT_STATUS_OK:
      return "";
    case v1::BIGINT_STATUS_MALFORMED:
      return "an operand is missing or is not a decimal or 0x integer";
    case v1::BIGINT_STATUS_MODULUS_NOT_POSITIVE:
      return "the modulus must be positive";
    case v1::BIGINT_STATUS_EVEN_MODULUS:
      return "the modulus must be odd";
    case v1::BIGINT_STATUS_NEGATIVE_EXPONENT:
      return "the exponent must not be negative";
    default:
      return "refused for a reason that this client is too old to know";
  }
}

// A comma would split the cell in two, and a stray byte would spoil the whole message. Such a cell
// is no numeral anyway, so it is sent empty, which the server reports as malformed.
void AppendOperand(std::string_view cell, v1::Integers& column) {
  if (column.has_text()) *column.mutable_text() += ',';
  const bool safe =
      std::ranges::all_of(cell, [](char c) { return c != ',' && absl::ascii_isprint(c); });
  column.mutable_text()->append(safe ? cell : "");
}

void AddRow(v1::BigintOp op, std::string_view a, std::string_view b, std::string_view m,
            v1::BigintRequest& request) {
  request.add_op(op);
  AppendOperand(a, *request.mutable_a());
  AppendOperand(b, *request.mutable_b());
  AppendOperand(m, *request.mutable_m());
}

Outcome RunOne(const client::Client& client, std::vector<std::string> words, std::ostream& out) {
  if (words.empty()) return absl::InvalidArgumentError("bigint takes OP A B [M], or --file FILE");
  const std::optional<v1::BigintOp> op = ParseOp(words[0]);
  if (!op) return absl::InvalidArgumentError(kUnknownOp);
  const bool modular = *op == v1::BIGINT_OP_MODEXP;
  if (words.size() != (modular ? 4 : 3)) {
    return absl::InvalidArgumentError(words[0] + (modular ? " takes A B M" : " takes A B"));
  }
  words.resize(4);
  v1::BigintRequest request;
  AddRow(*op, words[1], words[2], words[3], request);

  Report report;
  const absl::StatusOr<v1::BigintResponse> response = client.Bigint(request);
  if (!response.ok()) return response.status();
  if (const std::string_view fault = Fault(response->status(0)); !fault.empty()) {
    return absl::InvalidArgumentError(std::string(fault));
  }
  out << response->result().text() << '\n';
  report.Add(response->usage());
  report.Print(1, "operation");
  return 0;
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
    AddRow(op.value_or(v1::BIGINT_OP_ADD), table.cell(1), table.cell(2), table.cell(3), request);
    table.Sent(op ? "" : kUnknownOp);
  }
  return request.op_size() > 0;
}

Outcome RunFile(const client::Client& client, const std::string& path, std::ostream& out) {
  const auto opened =
      Table::Open(path, {{"op"}, {"a"}, {"b"}, {"m", false}}, {"result", "remainder"}, out);
  if (!opened.ok()) return opened.status();
  Table& table = **opened;

  Report report;
  const absl::Status status = client.BigintStream(
      [&](v1::BigintRequest& request) { return ReadRows(table, request); },
      [&](const v1::BigintResponse& response) {
        report.Add(response.usage());
        const Record results = absl::StrSplit(response.result().text(), ',');
        absl::Status written;
        for (int row = 0; row < response.status_size(); ++row) {
          written.Update(table.Answer(Record{results.at(row), ""}, Fault(response.status(row))));
        }
        return written;
      });
  if (!status.ok()) return status;
  report.Print(table.rows(), "operation");
  return table.Finish();
}

}  // namespace

Outcome Run(const client::Client& client, const BigintFlags& flags, std::ostream& out) {
  return flags.file.empty() ? RunOne(client, flags.words, out) : RunFile(client, flags.file, out);
}

}  // namespace warpcalc::cli
