#include "absl/strings/str_split.h"
#include "client/cpp/columns.h"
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

template <class T>
size_t RowsThatFit(const Operands<T>& operands, size_t first, size_t rows) {
  size_t count = 0;
  for (size_t bytes = 0;
       count < std::min(kRowsPerMessage, rows - first) && bytes < kBytesPerMessage; ++count) {
    for (const std::span<const T> column : {operands.a, operands.b, operands.m})
      bytes += column.empty() ? 0 : BytesOf(Cut(column, first + count, 1)[0]);
  }
  return count;
}

}  // namespace

template <class T>
absl::StatusOr<Answers<T>> Bigint(const Client& client, const Operands<T>& operands) {
  const bool folds = operands.fold != v1::BIGINT_FOLD_UNSPECIFIED;
  const absl::StatusOr<size_t> rows = folds ? 1
                                            : CountRows({{"a", operands.a.size()},
                                                         {"op", operands.op.size()},
                                                         {"b", operands.b.size(), false},
                                                         {"m", operands.m.size(), false}});
  if (!rows.ok()) return rows.status();
  const bool divides = std::ranges::count(operands.op, v1::BIGINT_OP_DIVMOD) > 0;
  Answers<T> all;
  size_t next = 0;
  const absl::Status status = client.BigintStream(
      [&](v1::BigintRequest& request) {
        if (next == *rows) return false;
        const size_t count = folds ? 1 : RowsThatFit(operands, next, *rows);
        request.set_floor(operands.floor);
        request.set_fold(operands.fold);
        request.set_result_form(std::is_same_v<T, Integer> ? v1::INTEGER_FORM_BINARY
                                : operands.hex             ? v1::INTEGER_FORM_HEX
                                                           : v1::INTEGER_FORM_DECIMAL);
        for (const v1::BigintOp op : Cut(operands.op, next, count)) request.add_op(op);
        for (const auto& [column, field] : {std::pair(operands.a, request.mutable_a()),
                                            std::pair(operands.b, request.mutable_b()),
                                            std::pair(operands.m, request.mutable_m())}) {
          for (const T& value : folds ? column : Cut(column, next, count)) Add(value, *field);
        }
        next += count;
        return true;
      },
      [&](const v1::BigintResponse& reply) {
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
