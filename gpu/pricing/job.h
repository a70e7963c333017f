#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "gpu/engine/job.h"
#include "gpu/pricing/option.h"

namespace warpcalc::pricing {

// Rows are fetched on demand, from any thread, so a book is never copied out of its message.
struct Book {
  uint32_t rows = 0;
  std::function<Option(uint32_t row)> option;
};

// Prices a book on the CRR tree: checks each row and sorts the good ones into a job for each
// kernel. A row's price does not depend on its neighbours, and agrees between devices to 1e-11 of
// the strike.
class Pricer {
 public:
  static constexpr uint64_t kHostBytesPerRow =
      sizeof(double) + sizeof(RowStatus) + 2 * sizeof(uint32_t);

  // `steps` is 1 to kMaxSteps.
  Pricer(Book book, uint32_t steps);
  Pricer(const Pricer&) = delete;
  Pricer& operator=(const Pricer&) = delete;
  ~Pricer();

  Jobs jobs() const;

  // Complete once the jobs have run. A row that is not kOk has a NaN price.
  const std::vector<double>& prices() const { return prices_; }
  const std::vector<RowStatus>& statuses() const { return statuses_; }

 private:
  class TreeJob;

  Book book_;
  int steps_;
  std::vector<double> prices_;
  std::vector<RowStatus> statuses_;
  std::unique_ptr<TreeJob> europeans_;
  std::unique_ptr<TreeJob> americans_;
};

}  // namespace warpcalc::pricing
