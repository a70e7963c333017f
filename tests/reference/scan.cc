#include "tests/reference/scan.h"

#include <algorithm>

#include "gpu/core/bytes.h"

namespace warpcalc::reference {
namespace {

using scan::Operator;

template <class T, class Total>
Total Empty(Operator op) {
  using Limits = std::numeric_limits<T>;
  const Total top = Limits::has_infinity ? Limits::infinity() : Limits::max();
  if (op == Operator::kMin) return top;
  if (op == Operator::kMax || op == Operator::kLogSumExp)
    return Limits::has_infinity ? -top : Limits::lowest();
  return op == Operator::kProduct ? 1 : op == Operator::kAnd ? static_cast<Total>(-1) : 0;
}

// Returns whether it overflowed.
template <class T>
bool Take(Operator op, T item, T coefficient, T& total) {
  if (op == Operator::kMin || op == Operator::kMax) {
    if (std::isnan(item) || (op == Operator::kMin ? item < total : item > total)) total = item;
  } else if constexpr (std::is_integral_v<T>) {
    if (op == Operator::kSum) return __builtin_add_overflow(total, item, &total);
    if (op == Operator::kProduct) return __builtin_mul_overflow(total, item, &total);
    total = op == Operator::kAnd ? total & item : op == Operator::kOr ? total | item : total ^ item;
  } else if (op == Operator::kLogSumExp) {
    total = std::log(std::exp(total) + std::exp(item));
  } else {
    total = op == Operator::kProduct ? total * item : coefficient * total + item;
  }
  return false;
}

template <class T>
Scanned Loop(const ScanCase& test) {
  using Total = std::conditional_t<std::is_integral_v<T>, T, long double>;
  const scan::Settings& s = test.settings;
  const uint64_t count = test.items.size();
  const Total start = s.initial ? Load<T>(*s.initial) : Empty<T, Total>(s.op);
  Scanned scanned{Numbers(count)};
  Total total = start;
  bool overflowed = false;
  for (uint64_t step = 0; step < count; ++step) {
    const uint64_t i = s.reverse ? count - 1 - step : step;
    if (s.row_length > 0 ? step % s.row_length == 0
                         : std::ranges::binary_search(test.boundaries, s.reverse ? i + 1 : i)) {
      total = start;
      overflowed = false;
    }
    const auto record = [&] {
      scanned.results[i] = total;
      if (overflowed && !s.wrap && !scanned.overflow) scanned.overflow = step;
    };
    if (s.exclusive) record();
    const long double coefficient =
        test.coefficients.empty() ? 1 : test.coefficients[i % test.coefficients.size()];
    overflowed = Take<Total>(s.op, static_cast<Total>(test.items[i]),
                             static_cast<Total>(coefficient), total);
    if (!s.exclusive) record();
  }
  return scanned;
}

}  // namespace

Scanned PlainScan(const ScanCase& test) {
  return scan::VisitItemType(test.settings.result_type(),
                             [&]<class T>(T) { return Loop<T>(test); });
}

std::vector<std::byte> Pack(const Numbers& numbers, scan::ItemType type) {
  std::vector<std::byte> bytes(numbers.size() * BytesOf(type));
  scan::VisitItemType(type, [&]<class T>(T) {
    for (size_t i = 0; i < numbers.size(); ++i)
      Store(bytes, static_cast<T>(numbers[i]), i * sizeof(T));
  });
  return bytes;
}

Numbers Unpack(std::span<const std::byte> bytes, scan::ItemType type) {
  Numbers numbers(bytes.size() / BytesOf(type));
  scan::VisitItemType(type, [&]<class T>(T) {
    for (size_t i = 0; i < numbers.size(); ++i) numbers[i] = Load<T>(bytes, i * sizeof(T));
  });
  return numbers;
}

}  // namespace warpcalc::reference
