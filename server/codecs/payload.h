#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

namespace warpcalc::server {

// The content of a reply's bytes field, which goes to the network without being copied.
class Payload {
 public:
  Payload() = default;
  // The bytes are stale until they are written.
  explicit Payload(size_t size)
      : memory_(std::make_unique_for_overwrite<std::byte[]>(size)), size_(size) {}

  std::span<std::byte> bytes() const { return {memory_.get(), memory_ == nullptr ? 0 : size_}; }

 private:
  std::unique_ptr<std::byte[]> memory_;
  size_t size_ = 0;
};

struct Attachment {
  std::vector<int> path;  // the numbers of the nested fields that lead to it
  Payload payload;
};

}  // namespace warpcalc::server
