#include "gpu/pricing/job_set.h"

#include <algorithm>
#include <bit>

#include "gpu/pricing/tree/band.h"

namespace warpcalc::pricing {
namespace {

// So many neighbours stay together, which lets their columns be copied in stretches.
constexpr uint64_t kBlockRows = 256;

}  // namespace

template <class WorkOf>
void JobSet::Add(Range rows, Question question, int size, const TreeSettings& tree,
                 Results& results, WorkOf work_of) {
  for (uint64_t first = rows.first; first < rows.end(); first += kBlockRows) {
    const Range block{first, std::min(kBlockRows, rows.end() - first)};
    Work work = work_of(book_[first]);
    uint64_t list_bytes = BookJob::ListBytes(book_, first);
    for (uint64_t row = first + 1; row < block.end(); ++row) {
      work = work + work_of(book_[row]);
      list_bytes = std::max(list_bytes, BookJob::ListBytes(book_, row));
    }
    const JobShape shape = ShapeOf(*work.kernel, question, size);
    const int cost_class = std::ilogb(work.cost / static_cast<double>(block.count)) / 2;
    jobs_
        .try_emplace({work.kernel->name, shape.variant, cost_class, std::bit_width(list_bytes) / 2},
                     book_, shape, tree, results)
        .first->second.Add(block, work.cost, list_bytes);
  }
}

void JobSet::AddAll(Question question, Results& results) {
  const auto add = [&](auto work_of) { Add({0, book_.rows}, question, 0, {}, results, work_of); };
  if (IsLognormal(book_.model)) return add([&](const Option& o) { return AutoWork(o, question); });
  add([work = OneStepWork(book_.model, question)](const Option& /*o*/) { return work; });
}

void JobSet::AddTrees(const TreeSettings& tree, Results& results) {
  Add({0, book_.rows}, Question::kPrice, BandCapacity(tree.steps), tree, results,
      [&](const Option& o) { return TreeWork(o, tree); });
}

void JobSet::AddToSlowGrid(uint32_t row, Question question, int nodes, Results& results) {
  Add({row, 1}, question, nodes, {}, results,
      [&](const Option& o) { return SlowGridWork(o, question, nodes); });
}

Jobs JobSet::jobs() {
  Jobs jobs;
  for (auto& [key, job] : jobs_) jobs.push_back(&job);
  return jobs;
}

}  // namespace warpcalc::pricing
