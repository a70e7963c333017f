#pragma once

#include <memory>

#include "gpu/bigint/calculator.h"

namespace warpcalc::bigint {

// The sum or product of many values, as one row's answer. Each level combines neighbours, so the
// factors of a product stay balanced.
class Fold final : public Computation {
 public:
  struct Values {
    uint32_t count = 0;
    std::function<Integer(uint32_t index)> at;
  };

  // `op` is kAdd or kMultiply. With a modulus, everything has at most kMaxModularBits. Without one,
  // the factors of a product have at most MaxOperandBits between them.
  Fold(Operation op, Values values, std::optional<Integer> modulus);

  Jobs NextJobs() override;
  Answer answer(uint32_t row) const override;

 private:
  void BeginLevel();

  Operation op_;
  Values values_;  // those that level_ combines
  std::optional<Integer> modulus_;

  bool reducing_ = false;  // level_ takes a sum's remainder
  std::unique_ptr<Calculator> below_;
  std::unique_ptr<Calculator> level_;
};

}  // namespace warpcalc::bigint
