#include "absl/strings/str_split.h"
#include "client/cpp/calls.h"
#include "client/cpp/columns.h"
#include "client/cpp/workloads/fragments.h"
#include "warpcalc/arrays.h"

namespace warpcalc::client {
namespace {

size_t BytesOf(const Integer& value) { return value.magnitude.size(); }
size_t BytesOf(const std::string& numeral) { return numeral.size(); }

void Add(const Integer& value, v1::Integers& column) {
  column.mutable_magnitudes()->append(value.magnitude);
  column.add_sizes(value.negative ? -std::ssize(value.magnitude) : std::ssize(value.magnitude));
}

// A comma would make two values, and a stray byte would spoil the message. Such text goes as an
// empty numeral, which is malformed too.
void Add(const std::string& numeral, v1::Integers& column) {
  if (column.has_text()) *column.mutable_text() += ',';
  const bool safe =
      std::ranges::all_of(numeral, [](char c) { return c > ' ' && c <= '~' && c != ','; });
  column.mutable_text()->append(numeral, 0, safe ? numeral.size() : 0);
}

void Read(const v1::Integers& column, std::vector<Integer>& values) {
  size_t at = 0;
  for (const int64_t size : column.sizes()) {
    values.push_back(
        {column.magnitudes().substr(std::min(at, column.magnitudes().size()), std::abs(size)),
         size < 0});
    at += std::abs(size);
  }
}

void Read(const v1::Integers& column, std::vector<std::string>& values) {
  for (const auto numeral : absl::StrSplit(column.text(), ',')) values.emplace_back(numeral);
}

// A fold is one chunk, whatever the number of its values.
template <class T>
Column<v1::BigintRequest> IntegerColumn(const char* name, std::span<const T> values,
                                        v1::Integers* (v1::BigintRequest::*field)(), bool required,
                                        bool folds) {
  const auto pack = [=](Chunk chunk, v1::BigintRequest& request) {
    for (const T& value : folds ? values : chunk.Of(values)) Add(value, *(request.*field)());
  };
  return {name, values.size(), required, pack,
          [=](size_t row) { return BytesOf(Chunk{row, 1}.Of(values)[0]); }};
}

}  // namespace

absl::StatusOr<v1::BigintResponse> Client::Bigint(const v1::BigintRequest& request) const {
  return CallUnary<v1::BigintResponse>(*this, "Bigint", request);
}

absl::Status Client::BigintStream(const Source<v1::BigintRequest>& source,
                                  const Sink<v1::BigintResponse>& sink) const {
  return CallForEachChunk<v1::BigintStreamRequest, v1::BigintStreamResponse, Fragments>(
      *this, "BigintStream", source, sink);
}

template <class T>
absl::StatusOr<Answers<T>> Bigint(const Client& client, const Operands<T>& operands) {
  using Request = v1::BigintRequest;
  const bool folds = operands.fold != v1::BIGINT_FOLD_UNSPECIFIED;
  const std::vector<Column<Request>> columns = {
      IntegerColumn("a", operands.a, &Request::mutable_a, /*required=*/true, folds),
      ColumnOf("op", operands.op, &Request::mutable_op),
      IntegerColumn("b", operands.b, &Request::mutable_b, /*required=*/false, folds),
      IntegerColumn("m", operands.m, &Request::mutable_m, /*required=*/false, folds)};
  const absl::StatusOr<size_t> rows = folds ? 1 : CountRows(columns);
  if (!rows.ok()) return rows.status();
  Request settings;
  settings.set_floor(operands.floor);
  settings.set_fold(operands.fold);
  settings.mutable_group_sizes()->Add(operands.group_sizes.begin(), operands.group_sizes.end());
  settings.set_result_form(std::is_same_v<T, Integer> ? v1::INTEGER_FORM_BINARY
                           : operands.hex             ? v1::INTEGER_FORM_HEX
                                                      : v1::INTEGER_FORM_DECIMAL);

  const bool divides = std::ranges::count(operands.op, v1::BIGINT_OP_DIVMOD) > 0;
  Answers<T> all;
  const absl::Status status =
      client.BigintStream(InChunks(columns, *rows, settings), [&](const v1::BigintResponse& reply) {
        Read(reply.result(), all.result);
        if (reply.has_remainder()) Read(reply.remainder(), all.remainder);
        if (divides) all.remainder.resize(all.result.size());
        Append(reply.status(), all.status);
        Append(reply.usage(), all.usage);
        return absl::OkStatus();
      });
  if (!status.ok()) return status;
  return all;
}

template absl::StatusOr<Answers<Integer>> Bigint(const Client&, const Operands<Integer>&);
template absl::StatusOr<Answers<std::string>> Bigint(const Client&, const Operands<std::string>&);

}  // namespace warpcalc::client
