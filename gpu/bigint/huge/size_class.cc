#include "gpu/bigint/huge/size_class.h"

#include <algorithm>
#include <cmath>

#include "gpu/bigint/huge/decimal.h"
#include "gpu/bigint/huge/powers.h"
#include "gpu/bigint/huge/radix.h"

namespace warpcalc::bigint {

HugeClass HugeClass::For(Routine routine, const Header& header) {
  const auto of = [&](HugeWidth first, HugeWidth second = {}) {
    return HugeClass{routine, header.flipped != 0, first, second};
  };
  const auto words = HugeWidth::OfWords;
  const auto limbs = [](uint64_t digits) {
    return HugeWidth::AtLeast(static_cast<int64_t>((digits + kLimbDigits - 1) / kLimbDigits));
  };
  const auto [a, b, c] = header.bits;
  switch (routine) {
    case Routine::kHugeDivide:
      return of(words(int64_t{a} + 2 - b), words(b));
    case Routine::kHugeModMultiply:
      return of(words(std::max(a, b)), words(c));
    case Routine::kHugeModPower:
      return of(HugeWidth::AtLeast(c), words(b));
    case Routine::kExactPower:
      return of(words(a), words(c));
    case Routine::kToDecimal:
      return of(limbs(MostDecimalDigits(a / 8 + 1)));
    case Routine::kFromDecimal:
      return of(limbs(a / 8 + 1));
    default:
      return of(words(a), words(b));
  }
}

RowFormat FormatOf(const HugeClass& size) {
  const uint32_t first = size.first.count();
  const uint32_t second = size.second.count();
  const uint32_t text = first / kWordBytes * kLimbDigits;
  const uint32_t binary = AlignWords(WordsOfDigits(uint64_t{kLimbDigits} * first));
  switch (size.routine) {
    case Routine::kHugeAdd:
      return {{first, second}, {first + 2}};
    case Routine::kHugeDivide:
      return {{first + second, second}, {first, second}};
    case Routine::kHugeModMultiply:
      return {{first, first, second}, {second}};
    case Routine::kHugeModPower:
      return {{second, second, AlignWords(first / 32 + 1)}, {second}};
    case Routine::kSquareRoot:
      return {{first}, {first / 2}};
    case Routine::kExactPower:
      return {{first, AlignWords(1)}, {second}};
    case Routine::kToDecimal:
      return {{binary}, {text}};
    case Routine::kFromDecimal:
      return {{text}, {binary}};
    default:
      return {{first, second}, {first + second}};
  }
}

uint32_t RoundsOf(const HugeClass& size) {
  if (size.routine <= Routine::kHugeDivide) return 64;
  return 1024 + (size.routine == Routine::kHugeModPower ? size.first.count() : 0);
}

double WorkOf(const HugeClass& size) {
  const double first = size.first.count();
  const double second = size.second.count();
  switch (size.routine) {
    case Routine::kHugeAdd:
      return 4 * first;
    case Routine::kHugeDivide:
      return WorkOfProduct(5 * first + 2 * second);
    case Routine::kHugeModMultiply:
      return WorkOfProduct(12 * first + 2 * second);
    case Routine::kHugeModPower:
      return (first + first / kHugeWindowBits + (1 << kHugeWindowBits)) * 3 *
             WorkOfProduct(2 * second);
    case Routine::kSquareRoot:
      return 7 * WorkOfProduct(first);
    case Routine::kExactPower:
      return 4 * WorkOfProduct(std::max(first, second));
    case Routine::kToDecimal:
      return (2 * std::log2(first) + 4) * WorkOfProduct(first);
    case Routine::kFromDecimal:
      return std::log2(first) * WorkOfProduct(first);
    default:
      return WorkOfProduct(first + second);
  }
}

}  // namespace warpcalc::bigint
