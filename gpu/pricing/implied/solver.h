#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "gpu/pricing/implied/dip_search.h"
#include "gpu/pricing/model/owned_book.h"
#include "gpu/pricing/pricer.h"

namespace warpcalc::pricing {

// Finds the volatility at which each row of a book has its quoted price, when priced without a
// tree. It borrows the book's columns. The model is any but Heston's.
//
// The kernels search on their own. A row that needs the slow grid comes back open, and is searched
// from here, a probe for each such row at a time, through a Pricer.
class ImpliedSolver {
 public:
  static constexpr uint64_t kHostBytesPerRow = 512 + Pricer::kHostBytesPerRow;

  explicit ImpliedSolver(const BookView& book)
      : book_(book), results_(book.rows, Question::kVolatility) {}
  ImpliedSolver(const ImpliedSolver&) = delete;
  ImpliedSolver& operator=(const ImpliedSolver&) = delete;

  // The jobs to run next, once those of the last call have run. None when the book is done.
  Jobs NextJobs();

  // Once it is done.
  const Results& results() const { return results_; }

 private:
  struct Search {
    uint32_t row;
    std::variant<VolatilitySearch, DipSearch> state;
  };

  enum class Phase : uint8_t { kNew, kInKernels, kFromHere };

  Search Begin(uint32_t row) const;
  Option ProbeOf(const Search& search) const;
  void Advance(Search& search, double price, Method method);

  BookView book_;
  Results results_;
  JobSet job_set_{book_};
  Phase phase_ = Phase::kNew;
  std::vector<Search> searches_;
  // A row for each search.
  std::optional<OwnedBook> probes_;
  std::optional<Pricer> pricer_;
};

}  // namespace warpcalc::pricing
