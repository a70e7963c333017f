#include "server/codecs/common/wire.h"

#include <array>
#include <cstring>
#include <string>
#include <tuple>

#include "google/protobuf/io/coded_stream.h"

namespace warpcalc::server {
namespace {

// All of `message` but the `payload_bytes` that end it, which are the content of the field at
// `path`. The field that leads there goes last at each level, and is written once: some parsers
// keep only the last copy of a field, where the standard merges them. Clears that field.
std::string BytesBeforePayload(google::protobuf::Message& message, std::span<const int> path,
                               size_t payload_bytes) {
  const auto& reflection = *message.GetReflection();
  const auto* field = message.GetDescriptor()->FindFieldByNumber(path[0]);
  const std::string inside = path.size() == 1
                                 ? ""
                                 : BytesBeforePayload(*reflection.MutableMessage(&message, field),
                                                      path.subspan(1), payload_bytes);
  reflection.ClearField(&message, field);

  using Output = google::protobuf::io::CodedOutputStream;
  constexpr uint32_t kLengthDelimited = 2;
  std::array<uint8_t, 16> header{};
  uint8_t* end = Output::WriteTagToArray(path[0] << 3 | kLengthDelimited, header.data());
  end = Output::WriteVarint64ToArray(inside.size() + payload_bytes, end);
  return message.SerializeAsString() + std::string(header.data(), end) + inside;
}

}  // namespace

WireReply Serialize(google::protobuf::Message& message, Attachment attachment) {
  const size_t attached = attachment.payload.bytes().size();
  if (attached == 0) {
    Payload whole(message.ByteSizeLong());
    std::ignore =
        message.SerializeWithCachedSizesToArray(reinterpret_cast<uint8_t*>(whole.bytes().data()));
    return {std::move(whole)};
  }
  const std::string before = BytesBeforePayload(message, attachment.path, attached);
  Payload head(before.size());
  std::memcpy(head.bytes().data(), before.data(), before.size());
  return {std::move(head), std::move(attachment.payload)};
}

}  // namespace warpcalc::server
