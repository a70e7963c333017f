#include "client/cpp/workloads/fragments.h"

#include <array>

namespace warpcalc::client {
namespace {

constexpr size_t kPartBytes = size_t{2} << 20;

using ColumnOf = v1::Integers* (v1::BigintRequest::*)();
constexpr std::array<ColumnOf, 3> kColumns = {
    &v1::BigintRequest::mutable_a, &v1::BigintRequest::mutable_b, &v1::BigintRequest::mutable_m};

std::string& BytesOf(v1::Integers& column, bool is_text) {
  return is_text ? *column.mutable_text() : *column.mutable_magnitudes();
}

void Append(const v1::Integers& more, v1::Integers& column) {
  BytesOf(column, more.has_text()) += more.has_text() ? more.text() : more.magnitudes();
}

}  // namespace

// The first part has all but the integers' bytes, and the last is empty.
template <>
bool WriteInParts(v1::BigintStreamRequest& message,
                  const std::function<bool(const v1::BigintStreamRequest&)>& write) {
  if (message.ByteSizeLong() <= 2 * kPartBytes) return write(message);
  std::array<std::string, 3> bytes;
  std::array<bool, 3> is_text{};
  for (size_t i = 0; i < kColumns.size(); ++i) {
    v1::Integers& column = *(message.mutable_batch()->*kColumns[i])();
    is_text[i] = column.has_text();
    bytes[i].swap(BytesOf(column, is_text[i]));
  }
  message.set_more(true);
  bool open = write(message);
  message.set_more(false);
  for (size_t i = 0; i < kColumns.size(); ++i) {
    v1::BigintStreamRequest next;
    next.set_more(true);
    std::string& part = BytesOf(*(next.mutable_batch()->*kColumns[i])(), is_text[i]);
    for (size_t sent = 0; open && sent < bytes[i].size(); sent += part.size()) {
      part.assign(bytes[i], sent, kPartBytes);
      open = write(next);
    }
    bytes[i].swap(BytesOf(*(message.mutable_batch()->*kColumns[i])(), is_text[i]));
  }
  return open && write(v1::BigintStreamRequest());
}

template <>
bool JoinParts(v1::BigintStreamResponse& reply, v1::BigintStreamResponse& whole) {
  if (!whole.more()) {
    whole.Swap(&reply);
    return !whole.more();
  }
  v1::BigintResponse& batch = *whole.mutable_batch();
  Append(reply.batch().result(), *batch.mutable_result());
  if (reply.batch().has_remainder()) Append(reply.batch().remainder(), *batch.mutable_remainder());
  whole.set_more(reply.more());
  return !whole.more();
}

}  // namespace warpcalc::client
