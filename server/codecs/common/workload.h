// All that the server knows of a workload, with no type of the workload's own in it.
#pragma once

#include <limits>
#include <optional>

#include "gpu/core/error.h"
#include "server/call/codec.h"
#include "server/codecs/common/self_test.h"
#include "server/codecs/common/wire.h"
#include "server/config/limits.h"
#include "server/memory/admission.h"
#include "warpcalc/v1/info.pb.h"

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

class WirePart : public Part {
 public:
  // Both are for the reply that has just been encoded. Of several replies, only some tell the time.
  virtual std::optional<double> QueueSeconds() = 0;
  virtual WireReply TakeReply(bool streaming) = 0;
};

// Its parts are WireParts.
class WireCodec : public Codec {
 public:
  // Called through Call::OnRead.
  virtual void Deliver(WireMessage message) = 0;
};

enum class Messages : uint8_t { kOneEachWay, kManyReplies, kManyEachWay };

struct Workload {
  const char* name;    // in the metrics and the log
  const char* method;  // the unary RPC; the streaming one adds "Stream"
  Messages stream;
  std::vector<const Kernel*> kernels;  // their metrics exist before the first request
  std::unique_ptr<WireCodec> (*new_codec)(const CodecOptions& options);
  // Checks known answers before the server takes calls.
  absl::Status (*self_test)(SelfTest& test);
  // Adds its own limits to those that GetInfo reports.
  void (*set_limits)(const DeviceInfo& device, v1::Limits& limits) = [](const DeviceInfo&,
                                                                        v1::Limits&) {};
};

template <class CodecType>
std::unique_ptr<WireCodec> NewCodec(const CodecOptions& options) {
  return std::make_unique<CodecType>(options);
}

}  // namespace warpcalc::server
