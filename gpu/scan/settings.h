// What a scan computes, and the operator that does it.
#pragma once

#include <array>
#include <cstddef>
#include <optional>

#include "gpu/scan/operators.h"

namespace warpcalc::scan {

enum class Operator : uint8_t { kSum, kMin, kMax, kProduct, kAnd, kOr, kXor, kLogSumExp, kLinear };
enum class ItemType : uint8_t { kI32, kI64, kU32, kU64, kF32, kF64 };

constexpr bool IsFloat(ItemType type) { return type >= ItemType::kF32; }
constexpr ItemType Widened(ItemType type) {
  return static_cast<ItemType>(static_cast<int>(type) | 1);
}
constexpr uint64_t BytesOf(ItemType type) { return type == Widened(type) ? 8 : 4; }
constexpr bool Suits(Operator op, ItemType type) {
  return op <= Operator::kProduct || (op >= Operator::kLogSumExp) == IsFloat(type);
}

struct Settings {
  Operator op = Operator::kSum;  // it must suit the type
  ItemType type = ItemType::kI64;
  bool exclusive = false;
  bool reverse = false;
  bool wrap = false;        // integers wrap instead of reporting an overflow
  bool widen = false;       // results have 64 bits
  uint64_t row_length = 0;  // if not 0, a segment starts every so many items
  std::optional<std::array<std::byte, 8>>
      initial;  // a value of the result's type, for each segment

  ItemType result_type() const { return widen ? Widened(type) : type; }
  // The kernel's.
  uint32_t variant() const {
    return static_cast<uint32_t>(op) << 8 | static_cast<uint32_t>(result_type());
  }
  bool operator==(const Settings&) const = default;
};

// Calls `visit` with a value of the type.
template <class Visitor>
auto VisitItemType(ItemType type, Visitor&& visit) {
  switch (type) {
    case ItemType::kI32:
      return visit(int32_t{});
    case ItemType::kI64:
      return visit(int64_t{});
    case ItemType::kU32:
      return visit(uint32_t{});
    case ItemType::kU64:
      return visit(uint64_t{});
    case ItemType::kF32:
      return visit(float{});
    case ItemType::kF64:
      break;
  }
  return visit(double{});
}

// Calls `visit` with the operator that a variant names.
template <class Visitor>
auto VisitOperator(uint32_t variant, Visitor&& visit) {
  const auto op = static_cast<Operator>(variant >> 8);
  return VisitItemType(static_cast<ItemType>(variant & 0xFF), [&]<class T>(T) {
    if (op == Operator::kMin) return visit(Extreme<T, false>{});
    if (op == Operator::kMax) return visit(Extreme<T, true>{});
    if constexpr (std::is_floating_point_v<T>) {
      if (op == Operator::kProduct) return visit(FloatProduct<T>{});
      if (op == Operator::kLogSumExp) return visit(LogSumExp<T>{});
      if (op == Operator::kLinear) return visit(Linear<T>{});
      return visit(std::conditional_t<sizeof(T) == 4, FloatSum, DoubleSum>{});
    } else {
      using Bits = std::make_unsigned_t<T>;
      if (op == Operator::kProduct) return visit(IntegerProduct<T>{});
      if (op == Operator::kAnd) return visit(Bitwise<Bits, '&'>{});
      if (op == Operator::kOr) return visit(Bitwise<Bits, '|'>{});
      if (op == Operator::kXor) return visit(Bitwise<Bits, '^'>{});
      return visit(IntegerSum<T>{});
    }
  });
}

}  // namespace warpcalc::scan
