// Rows of a book as a job: their columns are copied to the device, and their results' columns back.
#pragma once

#include <array>
#include <vector>

#include "gpu/engine/job.h"
#include "gpu/pricing/row.h"

namespace warpcalc::pricing {

// A column for each result. A row that is not kOk has NaNs.
struct Results {
  Results(uint32_t rows, Question question);

  std::vector<uint32_t> OpenRows() const;

  static constexpr uint64_t kBytesPerRow = sizeof(double) + sizeof(Greeks) + 3;

  std::vector<double> values;  // prices, or volatilities
  std::vector<RowStatus> statuses;
  std::vector<Method> methods;
  // Empty unless the Greeks were asked for.
  std::array<std::vector<double>, kGreekCount> greeks;  // in the order of Greeks
  std::vector<uint8_t> exercise_now;
};

// It borrows the book and the results. Different jobs can fill in different rows at the same time.
class BookJob final : public Job {
 public:
  BookJob(const BookView& book, const JobShape& shape, const TreeSettings& tree, Results& results)
      : book_(book), shape_(shape), tree_(tree), results_(results) {}

  // A small table goes whole with each piece. Of a large one each row brings its own list, and this
  // is the room for those.
  static uint64_t ListBytes(const BookView& book, uint64_t row);

  // Adds rows that cost so much in all, and need at most so many ListBytes each.
  void Add(Range rows, double cost, uint64_t list_bytes);

  JobShape Shape(DeviceKind device) const override;
  void Stage(Range range, std::span<std::byte> input) const override;
  void Collect(Range range, std::span<const std::byte> output) override;

 private:
  // Rows of the book that are also neighbours in the job.
  struct Run {
    uint64_t first_unit;
    Range rows;
  };

  // Calls f(rows of the book, their place in the range) for each run that a range of units covers.
  template <class Function>
  void ForEachRun(Range range, Function f) const;

  const BookView& book_;
  JobShape shape_;
  TreeSettings tree_;
  Results& results_;
  std::vector<Run> runs_;
  double cost_ = 0;
  uint64_t list_bytes_ = 0;
};

}  // namespace warpcalc::pricing
