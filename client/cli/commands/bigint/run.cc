#include "client/cli/commands/bigint/run.h"

#include <sstream>
#include <utility>

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "client/cli/io/printer.h"
#include "client/cli/text/bigint/integers.h"
#include "client/cli/text/numbers.h"
#include "client/cli/text/words.h"

namespace warpcalc::cli {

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
    case v1::BIGINT_STATUS_NEGATIVE_OPERAND:
      return "isqrt takes no negative number, and pow no negative exponent";
    default:
      return "refused for a reason that this client is too old to know";
  }
}

void AppendOperand(std::string_view integer, v1::Integers& column) {
  if (column.has_text()) *column.mutable_text() += ',';
  column.mutable_text()->append(integer);
}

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

v1::BigintRequest BigintRun::NewRequest() const {
  v1::BigintRequest request;
  request.set_floor(flags_.floor);
  request.set_result_form(flags_.hex ? v1::INTEGER_FORM_HEX : v1::INTEGER_FORM_DECIMAL);
  return request;
}

absl::StatusOr<IntegerFile> BigintRun::Open(const std::string& path) const {
  auto input = Input::Open(path, flags_.dialect, context_.console);
  WARPCALC_TRY(input.status());
  const absl::StatusOr<v1::GetInfoResponse> info = context_.client.GetInfo();
  WARPCALC_TRY(info.status());
  return IntegerFile{*std::move(input),
                     {info->limits().decimal_digits(), info->limits().operand_bits() / 4}};
}

absl::StatusOr<std::string> BigintRun::IntegerOf(const std::string& word) const {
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

absl::Status BigintRun::AppendWord(const std::string& word, v1::Integers& column) const {
  const absl::StatusOr<std::string> integer = IntegerOf(word);
  if (integer.ok()) AppendOperand(*integer, column);
  return integer.status();
}

Outcome BigintRun::AskAndPrint(v1::BigintRequest request, uint64_t count, Report& report) const {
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

}  // namespace warpcalc::cli
