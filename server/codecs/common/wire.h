// Messages as bytes. A large result goes to the network from where it was computed, with no copy.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "google/protobuf/io/zero_copy_stream.h"
#include "google/protobuf/message.h"

namespace warpcalc::server {

// A message as it came off the wire. Parsing it is the codec's work, so that a large one does not
// hold up a network thread and a damaged one is not mistaken for the end of its stream.
struct WireMessage {
  uint64_t bytes = 0;
  // Gives the bytes from their start.
  std::function<std::unique_ptr<google::protobuf::io::ZeroCopyInputStream>()> open;
};

// Bytes whose memory can be handed to the network.
class Payload {
 public:
  Payload() = default;
  // The bytes are stale until they are written.
  explicit Payload(size_t size)
      : memory_(std::make_unique_for_overwrite<std::byte[]>(size)), size_(size) {}

  std::span<std::byte> bytes() const { return {memory_.get(), memory_ == nullptr ? 0 : size_}; }

  // The memory is then the caller's, to be given to Free.
  void* Release() { return memory_.release(); }
  static void Free(void* memory) { delete[] static_cast<std::byte*>(memory); }

 private:
  std::unique_ptr<std::byte[]> memory_;
  size_t size_ = 0;
};

// The content of one bytes field, which is kept outside its message.
struct Attachment {
  std::vector<int> path;  // the numbers of the nested fields that lead to it
  Payload payload;
};

// A serialized message is its head followed by its tail.
struct WireReply {
  Payload head;
  Payload tail;  // the attachment, if there is one

  uint64_t size() const { return head.bytes().size() + tail.bytes().size(); }
};

// Clears the fields of `message` that lead to the attachment.
WireReply Serialize(google::protobuf::Message& message, Attachment attachment);

}  // namespace warpcalc::server
