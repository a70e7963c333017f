#pragma once

#include <memory>

#include "gpu/bigint/calculator.h"
#include "gpu/bigint/tree/product_tree.h"

namespace warpcalc::bigint {

// The sum or product of many values, as one row's answer. Each level combines neighbours, so the
// factors of a product stay balanced. A level's results return to the host, until what is left of
// the work suits a ProductTree.
class Fold final : public Computation {
 public:
  // `op` is kAdd or kMultiply. With a modulus, everything has at most kMaxModularBits. Without one,
  // the factors of a product have at most MaxOperandBits between them.
  Fold(Operation op, Values values, std::optional<Integer> modulus, BufferLimit limit = {});

  Jobs NextJobs() override;
  Answer answer(uint32_t row) const override;

 private:
  void BeginLevel();

  Operation op_;
  Values values_;  // those that level_ combines
  std::optional<Integer> modulus_;
  BufferLimit limit_;

  bool last_ = false;      // level_ leaves one value
  bool reducing_ = false;  // level_ takes a sum's remainder
  std::unique_ptr<Computation> below_;
  std::unique_ptr<Computation> level_;
};

}  // namespace warpcalc::bigint
