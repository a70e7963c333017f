#pragma once

#include <memory>
#include <variant>
#include <vector>

#include "gpu/pricing/implied/dip_search.h"
#include "gpu/pricing/pricer.h"

namespace warpcalc::pricing {

// Finds the volatility at which each row of a book has its quoted price, when priced without a
// tree.
//
// A kernel searches on its own while the formula or the boundary method applies. The other rows are
// searched from here, a probe for each at a time, through a Pricer.
class ImpliedSolver {
 public:
  static constexpr uint64_t kHostBytesPerRow = sizeof(double) + 2 + 2 * sizeof(uint64_t);
  // The more that a row takes if it is searched from here.
  static constexpr uint64_t kHostBytesPerSearch =
      256 + Pricer::kHostBytesPerRow + GridRows::kHostBytesPerRow;

  // The book's volatilities are ignored. `price` is called like the book, from any thread.
  ImpliedSolver(Book book, std::function<double(uint32_t row)> price);
  ImpliedSolver(const ImpliedSolver&) = delete;
  ImpliedSolver& operator=(const ImpliedSolver&) = delete;

  // The jobs to run next, once those of the last call have run. None when the book is done.
  Jobs NextPass();

  // Once it is done. A row that is not kOk has a NaN.
  const std::vector<double>& volatilities() const { return volatilities_; }
  const std::vector<RowStatus>& statuses() const { return statuses_; }

 private:
  struct Search {
    uint32_t row;
    // Empty while the probe is at zero, for the lower bound.
    std::variant<std::monostate, VolatilitySearch, DipSearch> state;

    double probe() const;
  };

  enum class Phase : uint8_t { kNew, kInKernels, kFromHere };

  Option OptionAt(uint32_t row, double volatility) const;
  double ValueOf(uint32_t row, double price) const;
  void Sort(uint32_t row);
  void Record(uint32_t row, const Implied& implied);
  void Advance(Search& search, double price);

  Book book_;
  std::function<double(uint32_t)> price_;
  std::vector<double> volatilities_;
  std::vector<RowStatus> statuses_;
  std::vector<uint8_t> open_;  // not vector<bool>: workers write neighbouring rows

  Phase phase_ = Phase::kNew;
  Pass pass_;
  std::vector<Search> searches_;
  std::unique_ptr<Pricer> probes_;  // a row for each search
};

}  // namespace warpcalc::pricing
