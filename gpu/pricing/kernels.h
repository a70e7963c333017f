// The pricing kernels. A unit is a row of a book, which row.h reads and answers.
#pragma once

#include <cstdint>

#include "gpu/core/kernel.h"

namespace warpcalc::pricing {

enum class Question : uint8_t { kPrice, kGreeks, kVolatility };

// A launch's variant is its question, and a size: the nodes of a slow grid or of a tree's band.
constexpr uint32_t VariantOf(Question question, int size = 0) {
  return static_cast<uint32_t>(size) << 2 | static_cast<uint32_t>(question);
}
WARPCALC_HD Question QuestionOf(const Batch& batch) {
  return static_cast<Question>(batch.variant & 3);
}
WARPCALC_HD int SizeOf(const Batch& batch) { return static_cast<int>(batch.variant >> 2); }

// Without a tree, a row goes through up to three steps in one launch. The first checks it, chooses
// its method, and answers it if there is a formula. The others take the rows that it queued for
// them. A row that none can answer stays open, for the slow grid.
void BeginRowsOnCpu(const Batch& batch);
void SolveBoundariesOnCpu(const Batch& batch);
void SolveGridsOnCpu(const Batch& batch);
void LaunchBeginRows(const Batch& batch, CudaStreamHandle stream);
void LaunchBoundaries(const Batch& batch, CudaStreamHandle stream);
void LaunchGrids(const Batch& batch, CudaStreamHandle stream);

void SolveSlowGridsOnCpu(const Batch& batch);
void PriceEuropeanTreesOnCpu(const Batch& batch);
void PriceAmericanTreesOnCpu(const Batch& batch);
void LaunchSlowGrids(const Batch& batch, CudaStreamHandle stream);
void LaunchEuropeanTrees(const Batch& batch, CudaStreamHandle stream);
void LaunchAmericanTrees(const Batch& batch, CudaStreamHandle stream);

// The models that are not lognormal each answer a row in one step.
void AnswerBachelierOnCpu(const Batch& batch);
void AnswerHestonOnCpu(const Batch& batch);
void LaunchBachelier(const Batch& batch, CudaStreamHandle stream);
void LaunchHeston(const Batch& batch, CudaStreamHandle stream);

// A unit of this one is a tile of positions by scenarios; see risk/tile.h.
void RevalueOnCpu(const Batch& batch);
void LaunchRisk(const Batch& batch, CudaStreamHandle stream);

template <auto... kSteps, class... Arguments>
void InTurn(const Batch& batch, Arguments... arguments) {
  (kSteps(batch, arguments...), ...);
}

// The first three are named for the last step that they run. Cost is in valuations by the formula.
inline constexpr Kernel kFormula{"price_formula", BeginRowsOnCpu, LaunchBeginRows, 1e7, 1e8};
inline constexpr Kernel kBoundary{"price_boundary", InTurn<BeginRowsOnCpu, SolveBoundariesOnCpu>,
                                  InTurn<LaunchBeginRows, LaunchBoundaries>, 5e6, 1e8};
inline constexpr Kernel kGrid{"price_grid",
                              InTurn<BeginRowsOnCpu, SolveBoundariesOnCpu, SolveGridsOnCpu>,
                              InTurn<LaunchBeginRows, LaunchBoundaries, LaunchGrids>, 5e6, 1e8};
inline constexpr Kernel kRisk{"risk", RevalueOnCpu, LaunchRisk, 5e6, 1e8};
inline constexpr Kernel kBachelier{"price_bachelier", AnswerBachelierOnCpu, LaunchBachelier, 1e7,
                                   1e8};
// Cost is in ordinary inversions.
inline constexpr Kernel kHeston{"price_heston", AnswerHestonOnCpu, LaunchHeston, 6e4, 5e5};
// Cost is in steps of one node.
inline constexpr Kernel kSlowGrid{"price_slow_grid", SolveSlowGridsOnCpu, LaunchSlowGrids, 1.5e9,
                                  1.8e10};
// Cost is in leaves.
inline constexpr Kernel kEuropeanTree{"price_tree_european", PriceEuropeanTreesOnCpu,
                                      LaunchEuropeanTrees, 3e8, 2.5e9};
// Cost is in nodes of a full-width band.
inline constexpr Kernel kAmericanTree{"price_tree_american",
                                      InTurn<PriceEuropeanTreesOnCpu, PriceAmericanTreesOnCpu>,
                                      InTurn<LaunchEuropeanTrees, LaunchAmericanTrees>, 4e9, 6e10};

}  // namespace warpcalc::pricing
