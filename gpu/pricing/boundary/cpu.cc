#include "gpu/pricing/boundary/cpu.h"

#include <utility>

#include "gpu/pricing/boundary/rows.h"

namespace warpcalc::pricing {
namespace {

constexpr BoundaryTables kTables = MakeBoundaryTables();

using Nodes = std::array<double, kBoundaryNodes>;

Nodes Squares(Nodes depths) {
  for (double& depth : depths) depth *= depth;
  return depths;
}

template <int kPoints, size_t... kNode>
void Iterate(const BoundaryPut& put, const NodeRule<kPoints>& rule, int rounds, Nodes& depths,
             std::index_sequence<kNode...> /*nodes*/) {
  const std::array equations = {BoundaryPut::Equation<kPoints>(put, rule, kNode)...};
  for (int round = 0; round < rounds; ++round) {
    const Nodes squares = Squares(depths);
    for (int i = 0; i < kBoundaryNodes; ++i) {
      depths[i] = BoundaryPut::Relax(depths[i], equations[i].Improve(depths[i], squares.data()),
                                     round > 0 && round < rounds - 1);
    }
  }
}

Valuation ByBoundary(const Put& put) {
  const auto [problem, squares] = BoundaryOnCpu(put);
  if (problem.IsExercised(Moneyness(put), squares.data())) return ExerciseNow(put);
  return WithPremium(put, problem.Premium(Moneyness(put), squares.data(), 0, 1));
}

struct OneCore {
  static Valuation Value(const Put& put) { return ByBoundary(put); }
  static bool Any(bool yes) { return yes; }
  bool writes = true;
};

}  // namespace

BoundaryOnCpu::BoundaryOnCpu(const Put& put) : problem(put, kTables) {
  Nodes depths;
  for (int i = 0; i < kBoundaryNodes; ++i) depths[i] = problem.FirstDepth(i);
  Iterate(problem, kTables.rough, kRoughRounds, depths, std::make_index_sequence<kBoundaryNodes>());
  Iterate(problem, kTables.fine, kFineRounds, depths, std::make_index_sequence<kBoundaryNodes>());
  squares = Squares(depths);
}

void SolveBoundariesOnCpu(const Batch& batch) {
  ForEachQueued(batch, Queue::kBoundary,
                [](const Row& row) { AnswerByBoundary(OneCore(), row, row.question()); });
}

}  // namespace warpcalc::pricing
