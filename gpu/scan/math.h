// The scan operators, and the one order in which both devices apply them.
//
// The input is cut at absolute positions into tiles of 32 KiB, and a tile into runs of 256 bytes.
//   1. A run's total is its items, combined left to right.
//   2. Each group of 32 run totals is scanned by doubling (Kogge-Stone).
//   3. The groups' totals, combined left to right, give each group's prefix and the tile's total.
//   4. Tile totals, combined left to right, give each tile's prefix.
//   5. A run starts from tile prefix + (group prefix + prefix in the group) and takes in its items
//      left to right.
// An output depends only on the items up to its own, so a partial tile can be padded.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

#include "gpu/core/portable.h"

namespace warpcalc::scan {

inline constexpr int kRunBytes = 256;
inline constexpr int kRunsPerGroup = 32;
// H200, 2^28 floats: tiles of four groups take 0.65 ms, and of two 0.74 ms at best.
inline constexpr int kGroupsPerTile = 4;
inline constexpr int kRunsPerTile = kRunsPerGroup * kGroupsPerTile;
inline constexpr int kTileBytes = kRunBytes * kRunsPerTile;

enum class Operator : uint8_t { kSum, kMin, kMax };
enum class ItemType : uint8_t { kI32, kI64, kU32, kU64, kF32, kF64 };

// An operator has an Item type and a Total type of at most 64 bits, which it accumulates in.
template <class T>
struct Sum {
  using Item = T;
  static constexpr bool kIsFloat = std::is_floating_point_v<T>;
  // Integers wrap, so totals are exact modulo 2^n in any order.
  using Total = typename std::conditional_t<kIsFloat, std::type_identity<double>,
                                            std::make_unsigned<T>>::type;
  static constexpr Item kIdentity = kIsFloat ? static_cast<T>(-0.0) : T{0};
  static constexpr Item kEmpty = T{0};  // the result for no items

  WARPCALC_HD static Total Combine(Total a, Total b) { return a + b; }

  // Up to the first overflow `before` is the true sum, so the first is found exactly.
  WARPCALC_HD static bool Overflows(Total before, Total item, Total after) {
    if constexpr (kIsFloat) {
      return false;
    } else if constexpr (std::is_signed_v<T>) {
      return static_cast<T>((before ^ after) & (item ^ after)) < 0;
    } else {
      return after < before;
    }
  }
};

// As in IEEE 754, NaN propagates and -0 is below +0.
template <class T, bool kIsMax>
struct Extreme {
  using Item = T;
  using Total = T;
  using Limits = std::numeric_limits<T>;
  static constexpr Item kTop = Limits::has_infinity ? Limits::infinity() : Limits::max();
  static constexpr Item kBottom = Limits::has_infinity ? -Limits::infinity() : Limits::lowest();
  static constexpr Item kIdentity = kIsMax ? kBottom : kTop;
  static constexpr Item kEmpty = kIdentity;

  WARPCALC_HD static Total Combine(Total a, Total b) {
    bool keep = kIsMax ? a >= b : a <= b;
    if constexpr (Limits::has_quiet_NaN)
      keep = a == b ? std::signbit(a) != kIsMax : keep || std::isnan(a);
    return keep ? a : b;
  }

  WARPCALC_HD static bool Overflows(Total /*before*/, Total /*item*/, Total /*after*/) {
    return false;
  }
};

template <class Op>
WARPCALC_HD typename Op::Total Identity() {
  return static_cast<typename Op::Total>(Op::kIdentity);
}

template <class T>
inline constexpr T kNan = std::numeric_limits<T>::quiet_NaN();

// Processors disagree about which NaN an operation gives, so results have only one.
template <class Op>
WARPCALC_HD typename Op::Item ToItem(typename Op::Total total) {
  using Item = typename Op::Item;
  const auto item = static_cast<Item>(total);
  if constexpr (std::is_floating_point_v<Item>) {
    if (std::isnan(item)) return kNan<Item>;
  }
  return item;
}

// Totals travel between tiles, slices and messages as 64 bits.
template <class Total>
WARPCALC_HD uint64_t ToBits(Total total) {
  uint64_t bits = 0;
  memcpy(&bits, &total, sizeof total);
  return bits;
}

template <class Total>
WARPCALC_HD Total FromBits(uint64_t bits) {
  Total total;
  memcpy(&total, &bits, sizeof total);
  return total;
}

inline uint32_t VariantOf(Operator op, ItemType type) {
  return static_cast<uint32_t>(op) << 8 | static_cast<uint32_t>(type);
}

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
    if (op == Operator::kSum) return visit(Sum<T>{});
    if (op == Operator::kMin) return visit(Extreme<T, false>{});
    return visit(Extreme<T, true>{});
  });
}

}  // namespace warpcalc::scan
