#include "client/cpp/workloads/fragments.h"

#include <array>

namespace warpcalc::client {
namespace {

constexpr size_t kFragmentBytes = size_t{2} << 20;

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

// The first fragment has all but the integers' bytes, and the last is empty.
void Fragments::Write(v1::BigintStreamRequest& request, Stream& stream) {
  if (request.ByteSizeLong() <= 2 * kFragmentBytes) {
    stream.Write(request);
    return;
  }
  std::array<std::string, 3> bytes;
  std::array<bool, 3> is_text{};
  for (size_t i = 0; i < kColumns.size(); ++i) {
    v1::Integers& column = *(request.mutable_batch()->*kColumns[i])();
    is_text[i] = column.has_text();
    bytes[i].swap(BytesOf(column, is_text[i]));
  }
  request.set_more(true);
  bool open = stream.Write(request);
  request.set_more(false);
  for (size_t i = 0; i < kColumns.size(); ++i) {
    v1::BigintStreamRequest next;
    next.set_more(true);
    std::string& fragment = BytesOf(*(next.mutable_batch()->*kColumns[i])(), is_text[i]);
    for (size_t sent = 0; open && sent < bytes[i].size(); sent += fragment.size()) {
      fragment.assign(bytes[i], sent, kFragmentBytes);
      open = stream.Write(next);
    }
    bytes[i].swap(BytesOf(*(request.mutable_batch()->*kColumns[i])(), is_text[i]));
  }
  if (open) stream.Write(v1::BigintStreamRequest());
}

bool Fragments::Read(Stream& stream, v1::BigintStreamResponse& reply) {
  if (!stream.Read(reply)) return false;
  for (v1::BigintStreamResponse next; reply.more(); reply.set_more(next.more())) {
    if (!stream.Read(next)) return false;
    v1::BigintResponse& batch = *reply.mutable_batch();
    Append(next.batch().result(), *batch.mutable_result());
    if (next.batch().has_remainder()) Append(next.batch().remainder(), *batch.mutable_remainder());
  }
  return true;
}

}  // namespace warpcalc::client
