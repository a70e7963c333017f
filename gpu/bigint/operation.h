// Operations as callers describe them, their limits, and the contract of whatever computes them.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "gpu/bigint/integer.h"
#include "gpu/engine/job.h"

namespace warpcalc::bigint {

enum class Operation : uint8_t {
  kAdd,
  kSubtract,
  kMultiply,
  kDivMod,
  kModMultiply,
  kModExp,
  kModInverse,
  kGcd,
  kIsPrime,
  kSquareRoot,
  kPow,
};

// Which of a, b and m an operation reads.
constexpr std::array<bool, 3> OperandsOf(Operation op) {
  return {true,
          op != Operation::kModInverse && op != Operation::kIsPrime && op != Operation::kSquareRoot,
          op >= Operation::kModMultiply && op <= Operation::kModInverse};
}

// The longest operand of most operations, and the longest result of kPow. On the CPU it is the
// second or two that one call to GMP, which cannot be interrupted, then takes.
constexpr uint64_t MaxOperandBits(DeviceKind device) {
  return uint64_t{1} << (device == DeviceKind::kCuda ? 30 : 26);
}
// The longest exponent and modulus of kModExp, whose time grows as their product.
constexpr uint64_t MaxPowerBits(DeviceKind device) {
  return uint64_t{1} << (device == DeviceKind::kCuda ? 20 : 15);
}
// For what only a warp computes: the operands of kIsPrime and of an inverse, which a negative
// exponent needs too, and the shorter operand of kGcd.
inline constexpr uint64_t kMaxModularBits = 16384;

// At least the bits of a^e, and seldom one more, from the Log2 of a and of e. It may be infinite.
inline double BitsOfPower(double log_base, double log_exponent) {
  if (log_base <= 0) return 1;
  return std::floor(log_base * std::exp2(log_exponent) * (1 + 1e-12)) + 1;
}

// The most bytes that the magnitudes of a result and a remainder can have, from those of a, b and
// m, where a zero must count as 0 bytes. For kPow, which has no m, the third is the result's own.
constexpr std::array<uint64_t, 2> ResultBytes(Operation op, const std::array<uint64_t, 3>& bytes) {
  const auto [a, b, m] = bytes;
  if (OperandsOf(op)[2] || op == Operation::kPow) return {m, 0};
  if (op == Operation::kIsPrime) return {1, 0};
  if (op == Operation::kSquareRoot) return {(a + 1) / 2, 0};
  if (op == Operation::kDivMod) return {a, b};
  // This also holds the remainder of the longer by the shorter, on the way there.
  if (op == Operation::kGcd) return {a == 0 || b == 0 ? a + b : std::min(a, b), 0};
  return {op == Operation::kMultiply ? a + b : std::max(a, b) + 1, 0};
}

enum class RowStatus : uint8_t {
  kOk,
  kMalformed,
  kModulusNotPositive,
  kDivisionByZero,
  kNoInverse,
  kNegativeOperand,
};

// Its operands are within the limits above.
struct Row {
  Operation op = Operation::kAdd;
  Integer a, b, m;
  bool floor = false;      // a division rounds down, and not towards zero
  bool malformed = false;  // an operand that the row needs could not be read
};

// Rows are fetched on demand, from any thread.
struct Rows {
  uint32_t count = 0;
  std::function<Row(uint32_t index)> at;
};

// So are the values of a sum or a product.
struct Values {
  uint32_t count = 0;
  std::function<Integer(uint32_t index)> at;
};

// Exact, and zero unless the status is kOk.
struct Answer {
  RowStatus status = RowStatus::kOk;
  Integer result;
  Integer remainder;
};

class Computation {
 public:
  Computation() = default;
  Computation(const Computation&) = delete;
  Computation& operator=(const Computation&) = delete;
  virtual ~Computation() = default;

  // The jobs to run next, once those of the last call have run. None from when it is done.
  virtual Jobs NextJobs() = 0;
  // Once it is done.
  virtual Answer answer(uint32_t row) const = 0;
};

}  // namespace warpcalc::bigint
