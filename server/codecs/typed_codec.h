// What the codecs of all workloads share.
#pragma once

#include <functional>
#include <limits>
#include <memory>
#include <string>
#include <utility>

#include "google/protobuf/io/zero_copy_stream.h"
#include "gpu/core/error.h"
#include "gpu/device/device.h"
#include "gpu/engine/admission.h"
#include "server/codec.h"
#include "server/codecs/payload.h"
#include "server/codecs/wire_size.h"
#include "server/limits.h"
#include "warpcalc/v1/common.pb.h"

namespace warpcalc::server {

struct CodecOptions {
  // A stream's message may be answered in several parts; a unary call's must fit one.
  bool streaming = false;
  const DeviceInfo* device = nullptr;
  Admission* admission = nullptr;
  ClientId client = 0;
  uint64_t message_bytes = kMaxMessageBytes;

  uint64_t reply_bytes() const { return streaming ? kStreamReplyBytes : message_bytes; }
  // A stream also ends a part before it nears the limits on memory and work.
  uint64_t part_host_bytes() const { return streaming ? admission->max_bytes() / 4 : kTooLarge; }
  double part_seconds() const { return streaming ? 5 : std::numeric_limits<double>::infinity(); }
  absl::Status ReplyTooLarge(uint64_t needed) const {
    return NeverFits("message_bytes", needed, message_bytes, "bytes for the reply",
                     "use the streaming call");
  }
  // The whole device's cost a second, as first guessed.
  double Rate(const Kernel& kernel) const {
    return device->processors * kernel.RateOn(device->kind);
  }
};

// A part's reply has the stream's type. A unary call sends the message inside it.
template <class StreamResponse>
class TypedPart : public Part {
 public:
  StreamResponse& reply() { return reply_; }
  Attachment TakeAttachment() { return std::exchange(attachment_, {}); }

 protected:
  // The path starts in the unary call's message.
  void Attach(std::vector<int> path, Payload payload) {
    attachment_ = {std::move(path), std::move(payload)};
  }

 private:
  StreamResponse reply_;
  Attachment attachment_;
};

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

// A message as it came off the wire. Parsing it is the codec's work, so that a large one does not
// hold up a network thread and a damaged one is not mistaken for the end of its stream.
struct WireMessage {
  uint64_t bytes = 0;
  // Gives the bytes from their start.
  std::function<std::unique_ptr<google::protobuf::io::ZeroCopyInputStream>()> open;
};

template <class StreamRequest, class StreamResponseType>
class TypedCodec : public Codec {
 public:
  using Request = std::remove_reference_t<decltype(Inner(std::declval<StreamRequest&>()))>;
  using StreamResponse = StreamResponseType;

  explicit TypedCodec(const CodecOptions& options) : options_(options) {}

  // Called through Call::OnRead.
  void Deliver(WireMessage message) { delivered_ = std::move(message); }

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
