// Values in and out of byte buffers at any address. Payloads are little-endian, like every host
// that CUDA supports.
#pragma once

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

}  // namespace warpcalc
