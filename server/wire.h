// Replies and errors as gRPC sends them.
#pragma once

#include <grpcpp/grpcpp.h>
#include <grpcpp/impl/codegen/proto_utils.h>

#include "server/codecs/typed_codec.h"

namespace warpcalc::server {

using Serializer = grpc::SerializationTraits<google::protobuf::Message>;

// All of `message` but the `payload_bytes` that end it, which are the content of the field at
// `path`. The field that leads there goes last at each level, and is written once: some parsers
// keep only the last copy of a field, where the standard merges them. Clears that field.
inline std::string BytesBeforePayload(google::protobuf::Message& message, std::span<const int> path,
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

// The attachment follows the message as a slice of its own, with no copy. `outer_field` is the
// number of the field that its path starts in, or 0 for the message. May clear parts of `message`.
inline bool Serialize(google::protobuf::Message& message, Attachment attachment, int outer_field,
                      grpc::ByteBuffer& bytes) {
  const std::span<std::byte> content = attachment.payload.bytes();
  if (bool owned = false; content.empty())
    return Serializer::Serialize(message, &bytes, &owned).ok();

  if (outer_field != 0) attachment.path.insert(attachment.path.begin(), outer_field);
  const std::array slices = {
      grpc::Slice(BytesBeforePayload(message, attachment.path, content.size())),
      grpc::Slice(
          content.data(), content.size(),
          [](void* payload) { delete static_cast<Payload*>(payload); },
          new Payload(std::move(attachment.payload)))};
  bytes = grpc::ByteBuffer(slices.data(), slices.size());
  return true;
}

inline grpc::Status ToGrpc(const absl::Status& status, grpc::CallbackServerContext& context) {
  if (status.ok()) return grpc::Status::OK;
  const ErrorDetail facts = DetailOf(status);
  v1::ErrorDetail detail;
  detail.set_field(facts.field);
  detail.set_limit(facts.limit);
  detail.set_needed(facts.needed);
  detail.set_retry_delay_ms(facts.retry_delay_ms);
  if (facts.device_lost) detail.set_reason(v1::ERROR_REASON_DEVICE_LOST);
  v1::ErrorStatus trailer;
  trailer.set_code(static_cast<int>(status.code()));
  trailer.set_message(std::string(status.message()));
  if (!trailer.add_details()->PackFrom(detail)) trailer.clear_details();
  if (facts.retry_delay_ms > 0) {
    context.AddTrailingMetadata("grpc-retry-pushback-ms", std::to_string(facts.retry_delay_ms));
  }
  return {static_cast<grpc::StatusCode>(status.code()), trailer.message(),
          trailer.SerializeAsString()};
}

}  // namespace warpcalc::server
