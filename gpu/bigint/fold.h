#pragma once

#include <memory>

#include "gpu/bigint/calculator.h"
#include "gpu/bigint/tree/product_tree.h"

namespace warpcalc::bigint {

// The sums or products of groups of values, as a row's answer for each group. Each level combines
// neighbours, so the factors of a product stay balanced, and is one batch for all groups. A level's
// results return to the host, until what is left of the work suits a ProductTree.
class Fold final : public Computation {
 public:
  // Besides its ResultBytes, for each value and for each group.
  static constexpr uint64_t kHostBytesPerValue = Calculator::kHostBytesPerRow + 16;
  static constexpr uint64_t kHostBytesPerGroup = 2 * kHostBytesPerValue + 2 * sizeof(Integer);

  // `op` is kAdd or kMultiply. Each group takes the next so many values, and no sizes means one
  // group of all. With a modulus, everything has at most kMaxModularBits. Without one, the factors
  // of each product have at most MaxOperandBits between them.
  Fold(Operation op, Values values, std::optional<Integer> modulus, BufferLimit limit = {},
       std::span<const uint32_t> group_sizes = {});

  Jobs NextJobs() override;
  Answer answer(uint32_t group) const override;

 private:
  // Neighbours in values_ that are still to be combined.
  struct Group {
    uint32_t number;
    uint32_t first;
    uint32_t count;
  };

  void BeginLevel();
  void EndLevel();
  void BeginReducing();

  Operation op_;
  Values values_;  // those that level_ combines
  std::optional<Integer> modulus_;
  BufferLimit limit_;

  std::vector<Group> open_;
  std::vector<std::array<uint32_t, 2>> pairs_;  // in values_, for each row of level_
  std::unique_ptr<Computation> below_;
  std::unique_ptr<Computation> level_;
  bool reducing_ = false;  // level_ takes the sums' remainders

  std::vector<Integer> results_;  // by group; in kept_, or in below_ once all have ended
  std::vector<std::vector<std::byte>> kept_;  // for each level, the results of the groups it ended
};

}  // namespace warpcalc::bigint
