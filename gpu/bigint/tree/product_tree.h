#pragma once

#include <deque>
#include <map>
#include <memory>
#include <utility>

#include "gpu/bigint/class_job.h"
#include "gpu/bigint/operation.h"
#include "gpu/bigint/tree/gather.h"

namespace warpcalc::bigint {

// The largest buffer that a chain may have, and where.
struct BufferLimit {
  DeviceKind device = DeviceKind::kCpu;
  uint64_t bytes = 0;
};

// The product of many factors as one chain: only they and the result cross the bus. The host plans
// every level beforehand, from upper bounds on the lengths.
//
// The kept bytes hold a level's products, and after them the rows of the next level. Once those
// have been gathered, their own products take the place of the old ones.
class ProductTree final : public Computation, private RowStore {
 public:
  // Null if the product has only one level, is short work, or needs too large a buffer. The factors
  // have at most MaxOperandBits between them.
  static std::unique_ptr<ProductTree> Plan(const Values& factors, BufferLimit limit);

  Jobs NextJobs() override { return std::exchange(jobs_, {}); }
  Answer answer(uint32_t /*row*/) const override { return {RowStatus::kOk, {negative_, result_}}; }

 private:
  struct Level {
    std::vector<Source> factors;        // row r multiplies 2r by 2r + 1
    std::map<uint32_t, ClassJob> jobs;  // by variant
  };

  // Fills the input of one of a level's jobs.
  class Gather final : public Job {
   public:
    Gather(const Level& level, uint32_t variant) : level_(level), variant_(variant) {}

    JobShape Shape(DeviceKind device) const override;
    void Stage(Range range, std::span<std::byte> input) const override;
    void Collect(Range /*range*/, std::span<const std::byte> /*output*/) override {}

   private:
    const Level& level_;
    uint32_t variant_;
  };

  explicit ProductTree(Values factors);
  // Adds the jobs that multiply neighbours, and returns their products.
  std::vector<Source> AddLevel(std::vector<Source> factors);

  // For the first level, and for the last.
  Arguments ArgumentsOf(uint32_t row) const override;
  std::array<std::span<std::byte>, 2> ResultsOf(uint32_t /*row*/) override { return {result_, {}}; }

  Values factors_;
  std::deque<Level> levels_;
  std::deque<Gather> gathers_;
  uint64_t product_bytes_ = 0;  // that the latest level keeps
  Jobs jobs_;
  bool negative_ = false;
  std::vector<std::byte> result_;
};

}  // namespace warpcalc::bigint
