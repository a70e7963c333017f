#pragma once

#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "gpu/bigint/integer.h"
#include "gpu/bigint/rows.h"
#include "gpu/engine/job.h"

namespace warpcalc::bigint {

enum class Operation : uint8_t { kAdd, kSubtract, kMultiply, kModExp };

enum class RowStatus : uint8_t {
  kOk,
  kMalformed,
  kModulusNotPositive,
  kEvenModulus,
  kNegativeExponent,
};

// Operands have at most kMaxBits bits. Only kModExp reads `m`.
struct Row {
  Operation op = Operation::kAdd;
  Integer a, b, m;
  bool malformed = false;  // an operand that the row needs could not be read
};

// Rows are fetched on demand, from any thread.
struct Rows {
  uint32_t count = 0;
  std::function<Row(uint32_t index)> at;
};

// The most bytes that the magnitude of a result can have, from those of the operands.
uint64_t ResultBytes(Operation op, uint64_t a, uint64_t b, uint64_t m);

// Roughly what a power costs, in the unit of its kernel, from the bytes of its operands.
double PowerCost(uint64_t a, uint64_t b, uint64_t m);

// Computes a batch of mixed operations and sizes: checks each row, and sorts the good ones into a
// job for each routine and size class. Results are exact.
class Calculator {
 public:
  // Besides its ResultBytes.
  static constexpr uint64_t kHostBytesPerRow = 24;

  explicit Calculator(Rows rows);
  Calculator(const Calculator&) = delete;
  Calculator& operator=(const Calculator&) = delete;
  ~Calculator();

  Jobs jobs() const;

  RowStatus status(uint32_t row) const { return slots_[row].status; }
  // Once the jobs have run. Zero for a row that is not kOk.
  Integer result(uint32_t row) const;

 private:
  class ClassJob;

  struct Slot {
    uint64_t offset = 0;  // in results_
    uint32_t bytes = 0;
    RowStatus status = RowStatus::kOk;
    bool negative = false;
  };

  Rows rows_;
  std::vector<Slot> slots_;
  std::vector<std::byte> results_;
  std::map<std::pair<Routine, uint32_t>, std::unique_ptr<ClassJob>> jobs_;  // by variant
};

}  // namespace warpcalc::bigint
