// Operations as callers describe them, their limits, and the contract of whatever computes them.
#pragma once

#include <algorithm>
#include <array>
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
};

// Which of a, b and m an operation reads.
constexpr std::array<bool, 3> OperandsOf(Operation op) {
  return {true, op != Operation::kModInverse && op != Operation::kIsPrime,
          op >= Operation::kModMultiply && op <= Operation::kModInverse};
}

// The longest operand of the first four operations. The transform's primes set the limit on a card.
// On the CPU it is the second or two that one call to GMP, which cannot be interrupted, then takes.
constexpr uint64_t MaxOperandBits(DeviceKind device) {
  return uint64_t{1} << (device == DeviceKind::kCuda ? 30 : 26);
}
// The longest operand of the others.
inline constexpr uint64_t kMaxModularBits = 16384;
constexpr bool TakesHugeOperands(Operation op) { return op <= Operation::kDivMod; }

// The most bytes that the magnitudes of a result and a remainder can have, from those of a, b and
// m.
constexpr std::array<uint64_t, 2> ResultBytes(Operation op, const std::array<uint64_t, 3>& bytes) {
  const auto [a, b, m] = bytes;
  if (OperandsOf(op)[2]) return {m, 0};
  if (op == Operation::kIsPrime) return {1, 0};
  if (op == Operation::kDivMod) return {a, b};
  return {op == Operation::kMultiply ? a + b : std::max(a, b) + 1, 0};
}

enum class RowStatus : uint8_t {
  kOk,
  kMalformed,
  kModulusNotPositive,
  kDivisionByZero,
  kNoInverse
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
