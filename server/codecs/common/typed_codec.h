// The base classes that a workload's codec and parts derive from.
#pragma once

#include <string>
#include <utility>

#include "server/codecs/common/wire_size.h"
#include "server/codecs/common/workload.h"
#include "warpcalc/v1/common.pb.h"

namespace warpcalc::server {

// A stream's message wraps the unary call's, in a field named `batch` or `run`.
template <class StreamMessage>
auto& Inner(StreamMessage& message) {
  if constexpr (requires { message.mutable_batch(); }) {
    return *message.mutable_batch();
  } else {
    return *message.mutable_run();
  }
}

template <class StreamMessage>
int InnerField(const StreamMessage& /*message*/) {
  if constexpr (requires { StreamMessage::kBatchFieldNumber; }) {
    return StreamMessage::kBatchFieldNumber;
  } else {
    return StreamMessage::kRunFieldNumber;
  }
}

// A part's reply has the stream's type. A unary call sends the message inside it.
template <class StreamResponse>
class TypedPart : public WirePart {
 public:
  std::optional<double> QueueSeconds() final {
    const auto& inner = Inner(reply_);
    return inner.has_usage() ? std::optional(inner.usage().queue_seconds()) : std::nullopt;
  }

  WireReply TakeReply(bool streaming) final {
    Attachment attachment = std::exchange(attachment_, {});
    if (!streaming) return Serialize(Inner(reply_), std::move(attachment));
    attachment.path.insert(attachment.path.begin(), InnerField(reply_));
    return Serialize(reply_, std::move(attachment));
  }

 protected:
  StreamResponse& reply() { return reply_; }
  // The path starts in the unary call's message.
  void Attach(std::vector<int> path, Payload payload) {
    attachment_ = {std::move(path), std::move(payload)};
  }

 private:
  StreamResponse reply_;
  Attachment attachment_;
};

template <class StreamRequest>
class TypedCodec : public WireCodec {
 public:
  using Request = std::remove_reference_t<decltype(Inner(std::declval<StreamRequest&>()))>;

  explicit TypedCodec(const CodecOptions& options) : options_(options) {}

  void Deliver(WireMessage message) final { delivered_ = std::move(message); }

  uint64_t message_bytes() const final { return delivered_.bytes; }

  uint64_t MeasureMessage() final {
    const auto stream = delivered_.open();
    google::protobuf::io::CodedInputStream wire(stream.get());
    parsed_bytes_ =
        ParsedBytes(wire, delivered_.bytes,
                    options_.streaming ? *StreamRequest::descriptor() : *Request::descriptor());
    return parsed_bytes_;
  }

  absl::Status Accept() final {
    const auto wrapper = std::make_shared<StreamRequest>();
    google::protobuf::Message* target = wrapper.get();
    if (!options_.streaming) target = &Inner(*wrapper);
    if (!target->ParseFromZeroCopyStream(std::exchange(delivered_, {}).open().get())) {
      return InvalidField("message", "bytes that do not parse",
                          "a " + std::string(target->GetTypeName()));
    }
    return TakeWhole(wrapper);
  }

 protected:
  virtual absl::Status TakeWhole(std::shared_ptr<StreamRequest> message) {
    Request& request = Inner(*message);
    return Take({std::move(message), &request});
  }
  virtual absl::Status Take(std::shared_ptr<const Request> request) = 0;
  const CodecOptions& options() const { return options_; }
  uint64_t parsed_bytes() const { return parsed_bytes_; }  // of the accepted message

 private:
  CodecOptions options_;
  WireMessage delivered_;
  uint64_t parsed_bytes_ = 0;
};

inline void EncodeUsage(const Usage& usage, const DeviceInfo& device, v1::Usage& to) {
  to.set_device(device.id);
  to.set_queue_seconds(usage.queue_seconds);
  to.set_kernel_seconds(usage.kernel_seconds);
  to.set_peak_device_bytes(usage.peak_device_bytes);
}

}  // namespace warpcalc::server
