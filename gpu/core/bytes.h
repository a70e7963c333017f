// Values in and out of byte buffers at any address. Payloads are little-endian, like every host
// that CUDA supports.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

namespace warpcalc {

static_assert(std::endian::native == std::endian::little);

template <class T>
T Load(std::span<const std::byte> bytes, uint64_t offset = 0) {
  T value;
  std::memcpy(&value, bytes.subspan(offset, sizeof value).data(), sizeof value);
  return value;
}

template <class T>
void Store(std::span<std::byte> bytes, const T& value, uint64_t offset = 0) {
  std::memcpy(bytes.subspan(offset, sizeof value).data(), &value, sizeof value);
}

// Both spans are stretches of the same bytes, starting where their offsets say.
inline void CopyOverlap(std::span<const std::byte> from, uint64_t from_offset,
                        std::span<std::byte> to, uint64_t to_offset) {
  const uint64_t first = std::max(from_offset, to_offset);
  const uint64_t end = std::min(from_offset + from.size(), to_offset + to.size());
  if (first < end) std::copy_n(&from[first - from_offset], end - first, &to[first - to_offset]);
}

}  // namespace warpcalc
