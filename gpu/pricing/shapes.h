// What a row asks of the engine: the kernel that it needs, its memory, and about what it costs. The
// scheduler has to know that before the kernels have seen the row.
#pragma once

#include "gpu/engine/job.h"
#include "gpu/pricing/row.h"

namespace warpcalc::pricing {

// A kernel, and one row's cost in its unit.
struct Work {
  const Kernel* kernel;
  double cost;
};

// These take a row as it was sent, however wrong.
Work AutoWork(const Option& given, Question question);
Work TreeWork(const Option& given, const TreeSettings& tree);
// Of any row under a model that is not lognormal.
Work OneStepWork(Model model, Question question);
// For each round, of a row that has been checked.
Work SlowGridWork(const Option& given, Question question, int nodes);

// The work of a launch that serves both: the kernel that has more steps, and the sum of the costs.
Work operator+(const Work& a, const Work& b);

// All but the units, their cost and their input. `size` is the variant's.
JobShape ShapeOf(const Kernel& kernel, Question question, int size);
// The fewest rows for each multiprocessor that are worth a launch, once their cost is known.
double LeastRows(const JobShape& shape);

}  // namespace warpcalc::pricing
