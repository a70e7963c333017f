// Replies and errors as gRPC sends them.
#pragma once

#include <grpcpp/grpcpp.h>
#include <grpcpp/impl/codegen/proto_utils.h>

#include "server/codecs/typed_codec.h"

namespace warpcalc::server {

using Serializer = grpc::SerializationTraits<google::protobuf::Message>;

// A parser merges what it finds at the end of a message, so the attachment can follow it as a slice
// of its own. `outer_field` is the number of the field that its path starts in, or 0 for the
// message.
inline bool Serialize(const google::protobuf::Message& message, Attachment attachment,
                      int outer_field, grpc::ByteBuffer& bytes) {
  bool owned = false;
  if (!Serializer::Serialize(message, &bytes, &owned).ok()) return false;
  const std::span<std::byte> content = attachment.payload.bytes();
  if (content.empty()) return true;

  using Output = google::protobuf::io::CodedOutputStream;
  if (outer_field != 0) attachment.path.insert(attachment.path.begin(), outer_field);
  std::string headers;
  for (auto field = attachment.path.rbegin(); field != attachment.path.rend(); ++field) {
    constexpr uint32_t kLengthDelimited = 2;
    std::array<uint8_t, 16> header{};
    uint8_t* end = Output::WriteTagToArray(*field << 3 | kLengthDelimited, header.data());
    end = Output::WriteVarint64ToArray(headers.size() + content.size(), end);
    headers.insert(headers.begin(), header.data(), end);
  }
  std::vector<grpc::Slice> slices;
  if (!bytes.Dump(&slices).ok()) return false;
  slices.emplace_back(headers);
  slices.emplace_back(
      content.data(), content.size(), [](void* payload) { delete static_cast<Payload*>(payload); },
      new Payload(std::move(attachment.payload)));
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
