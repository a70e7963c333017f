// The pricing kernels and the rows they read and write. A unit is a row, and values are per unit of
// the put's strike.
#pragma once

#include <cstdint>

#include "gpu/core/kernel.h"
#include "gpu/pricing/implied/search.h"
#include "gpu/pricing/tree/tree.h"

namespace warpcalc::pricing {

// Every piece's input is this header and then a row every `stride` bytes.
struct PieceHeader {
  TreeSettings tree;
  uint64_t stride;
};

template <class Input, class Output>
struct RowAt {
  WARPCALC_HD RowAt(const Batch& batch, uint64_t unit) {
    const Piece& piece = batch.PieceOf(unit);
    const uint64_t row = unit - piece.first_unit;
    header = batch.At<const PieceHeader>(piece.input);
    input = batch.At<const Input>(piece.input + sizeof(PieceHeader) + row * header->stride);
    output = batch.At<Output>(piece.output) + row;
  }

  const PieceHeader* header;
  const Input* input;
  Output* output;
};

// Trees take a Put and give its value.
struct TreeRow {
  Put put;
  TreeSettings settings;
  double* value;
};

WARPCALC_HD TreeRow TreeRowOf(const Batch& batch, uint64_t unit) {
  const RowAt<Put, double> row(batch, unit);
  return {*row.input, row.header->tree, row.output};
}

// The formula and the boundary method answer one of three questions, which is their variant.
enum class Question : uint8_t {
  kValue,       // a Contract gives its value
  kGreeks,      // a Contract gives its Sensitivities
  kVolatility,  // a Quoted gives its Implied, which is kOpen if the answer needs another engine
};

struct Sensitivities {
  Valuation valuation;
  double vega = 0;
  double rho = 0;
};

struct Quoted {
  Contract contract;
  double value;
};

// A grid takes a Contract followed by its dividends. The variant is the finer grid's nodes.
inline constexpr int kNoGrid = 1;  // the spot is taken to follow its forward
inline constexpr int kSmallGrid = 192;
inline constexpr int kMediumGrid = 512;
inline constexpr int kLargeGrid = 1024;

struct GridResult {
  Valuation valuation;
  double correction = 0;  // what extrapolation added to the finer grid's value
};

struct GridRow {
  const Contract* contract;
  const Dividend* dividends;
  GridResult* result;
};

WARPCALC_HD GridRow GridRowOf(const Batch& batch, uint64_t unit) {
  const RowAt<Contract, GridResult> row(batch, unit);
  return {row.input, reinterpret_cast<const Dividend*>(row.input + 1), row.output};
}

void PriceEuropeanTreesOnCpu(const Batch& batch);
void PriceAmericanTreesOnCpu(const Batch& batch);
void ComputeByFormulaOnCpu(const Batch& batch);
void ComputeByBoundaryOnCpu(const Batch& batch);
void SolveGridsOnCpu(const Batch& batch);
void LaunchEuropeanTrees(const Batch& batch, CudaStreamHandle stream);
void LaunchAmericanTrees(const Batch& batch, CudaStreamHandle stream);
void LaunchFormula(const Batch& batch, CudaStreamHandle stream);
void LaunchBoundary(const Batch& batch, CudaStreamHandle stream);
void LaunchGrids(const Batch& batch, CudaStreamHandle stream);

// Cost is in leaves.
inline constexpr Kernel kEuropeanTree{"price_tree_european", PriceEuropeanTreesOnCpu,
                                      LaunchEuropeanTrees, 3e8, 2.5e9};
// Cost is in nodes of a full-width band. The variant is the band's capacity.
inline constexpr Kernel kAmericanTree{"price_tree_american", PriceAmericanTreesOnCpu,
                                      LaunchAmericanTrees, 4e9, 6e10};
// Cost is in valuations.
inline constexpr Kernel kFormula{"price_formula", ComputeByFormulaOnCpu, LaunchFormula, 1e7, 1e8};
inline constexpr Kernel kBoundary{"price_boundary", ComputeByBoundaryOnCpu, LaunchBoundary, 3e4,
                                  4e5};
// Cost is in steps of one node.
inline constexpr Kernel kGrid{"price_grid", SolveGridsOnCpu, LaunchGrids, 1.5e9, 1.8e10};

}  // namespace warpcalc::pricing
