#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>

namespace warpcalc::bigint {

// A borrowed signed integer: a little-endian magnitude at any address, and a sign.
class Integer {
 public:
  Integer() = default;
  // Drops high zero bytes, and the sign of zero.
  Integer(bool negative, std::span<const std::byte> magnitude) {
    size_t size = magnitude.size();
    while (size > 0 && magnitude[size - 1] == std::byte{0}) --size;
    magnitude_ = magnitude.first(size);
    negative_ = negative && size > 0;
  }

  static Integer One() {
    static constexpr std::byte kOne{1};
    return {false, {&kOne, 1}};
  }

  std::span<const std::byte> magnitude() const { return magnitude_; }
  bool negative() const { return negative_; }
  bool is_zero() const { return magnitude_.empty(); }
  bool is_odd() const { return !is_zero() && (std::to_integer<int>(magnitude_[0]) & 1) != 0; }

  uint64_t bits() const {
    if (is_zero()) return 0;
    return 8 * magnitude_.size() - std::countl_zero(std::to_integer<uint8_t>(magnitude_.back()));
  }

  // Of the magnitude, to about 15 digits; minus infinity for zero.
  double Log2() const {
    const size_t rest = magnitude_.size() - std::min<size_t>(magnitude_.size(), sizeof(uint64_t));
    uint64_t leading = 0;
    for (size_t i = magnitude_.size(); i > rest; --i)
      leading = leading << 8 | std::to_integer<uint64_t>(magnitude_[i - 1]);
    return std::log2(static_cast<double>(leading)) + 8 * static_cast<double>(rest);
  }

 private:
  std::span<const std::byte> magnitude_;
  bool negative_ = false;
};

// Compares magnitudes.
inline bool IsSmaller(const Integer& a, const Integer& b) {
  const std::span<const std::byte> x = a.magnitude();
  const std::span<const std::byte> y = b.magnitude();
  if (x.size() != y.size()) return x.size() < y.size();
  return std::lexicographical_compare(x.rbegin(), x.rend(), y.rbegin(), y.rend());
}

}  // namespace warpcalc::bigint
