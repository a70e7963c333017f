#pragma once

#include <array>
#include <vector>

#include "gpu/bigint/integer.h"
#include "gpu/bigint/rows.h"
#include "gpu/engine/job.h"

namespace warpcalc::bigint {

// A routine's arguments. Their signs are ignored.
struct Arguments {
  std::array<Integer, 3> operands;
  bool flipped = false;
  uint32_t result_bits = 0;  // for kExactPower: at most

  Header header() const;
};

// Where a job's rows come from and go to. Workers call it for different rows at the same time.
class RowStore {
 public:
  virtual Arguments ArgumentsOf(uint32_t row) const = 0;
  // Room for the routine's two results, whose true values must fit.
  virtual std::array<std::span<std::byte>, 2> ResultsOf(uint32_t row) = 0;

 protected:
  ~RowStore() = default;
};

// Rows of one class.
class ClassJob final : public Job {
 public:
  ClassJob(RowStore& store, uint32_t variant);

  void Add(uint32_t row, const Header& header);
  const std::vector<uint32_t>& rows() const { return rows_; }
  const RowFormat& format() const { return format_; }

  JobShape Shape(DeviceKind device) const override;
  void Stage(Range range, std::span<std::byte> input) const override;
  void Collect(Range range, std::span<const std::byte> output) override;
  void StageWindow(uint64_t unit, uint64_t offset, std::span<std::byte> input) const override;
  void CollectWindow(uint64_t unit, uint64_t offset, std::span<const std::byte> output) override;

  // As in JobShape.
  std::optional<uint64_t> input_at;
  std::optional<uint64_t> output_at;

 private:
  RowStore& store_;
  uint32_t variant_;
  RowFormat format_;
  uint32_t rounds_ = 1;
  std::vector<uint32_t> rows_;
};

}  // namespace warpcalc::bigint
