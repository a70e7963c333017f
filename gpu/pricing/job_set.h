// The jobs of one task over a book.
#pragma once

#include <map>
#include <string_view>
#include <tuple>

#include "gpu/pricing/book_job.h"
#include "gpu/pricing/shapes.h"

namespace warpcalc::pricing {

// The scheduler takes a job's rows to be alike, so rows share a job only if their cost and their
// memory are within a factor of four. It borrows the book, and the results that it is given.
class JobSet {
 public:
  explicit JobSet(const BookView& book) : book_(book) {}

  // Every row, by its own method or on a tree.
  void AddAll(Question question, Results& results);
  void AddTrees(const TreeSettings& tree, Results& results);
  void AddToSlowGrid(uint32_t row, Question question, int nodes, Results& results);

  Jobs jobs();
  void Clear() { jobs_.clear(); }

 private:
  template <class WorkOf>
  void Add(Range rows, Question question, int size, const TreeSettings& tree, Results& results,
           WorkOf work_of);

  const BookView& book_;
  // By kernel's name, variant, and the classes of cost and of memory.
  std::map<std::tuple<std::string_view, uint32_t, int, int>, BookJob> jobs_;
};

}  // namespace warpcalc::pricing
