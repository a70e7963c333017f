// A run is all that a kernel needs to walk one contract's paths. A unit of work is some of its
// points, in every replicate:
//
//   input    | Run | its lists, in the order of Run::Visit |
//   output   | a sum for each replicate, or the rule of a fit |
//   scratch  | the steps | what a fit records |
#pragma once

#include "gpu/core/batch.h"
#include "gpu/core/sizes.h"
#include "gpu/pricing/paths/contract.h"

namespace warpcalc::pricing::paths {

// The lanes that share a unit.
inline constexpr int kLanes = 256;

// When to exercise on one date; see payoffs/bermudan.h.
struct Rule {
  static constexpr int kTerms = 11;

  float scale;
  float weights[kTerms];
};

struct Run {
  Contract contract;
  double money = 1;  // the unit in which a path counts its prices
  uint64_t seed = 0;
  uint32_t first_point = 0;
  uint32_t points = 0;

  // A step ends at each mark and at each break. The marks are the contract's list of dates, or else
  // so many even steps until expiry, of which every `substeps` end on a date.
  uint32_t marks = 1;
  uint32_t substeps = 1;
  Schedule breaks;  // the ex-dates, and other times with an amount of 0

  double control_scale = 0;          // 0 for no control variate
  std::span<const double> loadings;  // the correlation's Cholesky factor, row by row
  std::span<const Rule> rules;       // for each date of a Bermudan

  WARPCALC_HD uint32_t steps() const { return marks + static_cast<uint32_t>(breaks.size()); }
  WARPCALC_HD double MarkAt(uint32_t index) const {
    return contract.date_list.empty() ? contract.option.expiry_years * ((index + 1.0) / marks)
                                      : contract.date_list[index];
  }

  template <class Self, class Visitor>
  WARPCALC_HD static void Visit(Self& run, Visitor visit) {
    visit(run.contract.option.rate_curve);
    visit(run.contract.option.yield_curve);
    visit(run.contract.date_list);
    visit(run.contract.assets);
    visit(run.breaks);
    visit(run.loadings);
    visit(run.rules);
  }

  uint64_t InputBytes() const {
    uint64_t bytes = sizeof(Run);
    Visit(*this, [&](const auto& list) { bytes += list.size_bytes(); });
    return bytes;
  }
};

static_assert(sizeof(Rule) % alignof(double) == 0, "each list must leave the next one aligned");

// A piece's input starts with the distances from one unit's bytes to the next's.
struct alignas(32) Strides {
  uint64_t input;
  uint64_t output;
  uint64_t scratch;
};

class Unit {
 public:
  WARPCALC_HD Unit(const Batch& batch, uint64_t unit) {
    const Piece& piece = batch.PieceOf(unit);
    const Strides& strides = *batch.At<const Strides>(piece.input);
    const uint64_t index = unit - piece.first_unit;
    input_ = batch.memory + piece.input + sizeof(Strides) + index * strides.input;
    output_ = batch.memory + piece.output + index * strides.output;
    scratch_ = batch.memory + piece.scratch + index * strides.scratch;
  }

  // The staged run's lists have the right sizes, and here they get their places.
  WARPCALC_HD void Open(Run& run) const {
    run = *reinterpret_cast<const Run*>(input_);
    const std::byte* next = input_ + sizeof(Run);
    Run::Visit(run, [&]<class T>(std::span<const T>& list) {
      list = {reinterpret_cast<const T*>(next), list.size()};
      next += list.size_bytes();
    });
  }

  template <class T>
  WARPCALC_HD T* Output() const {
    return reinterpret_cast<T*>(output_);
  }
  template <class T>
  WARPCALC_HD T* Scratch(uint64_t offset = 0) const {
    return reinterpret_cast<T*>(scratch_ + offset);
  }

 private:
  const std::byte* input_;
  std::byte* output_;
  std::byte* scratch_;
};

}  // namespace warpcalc::pricing::paths
