#pragma once

#include <array>
#include <deque>

#include "gpu/pricing/model/option.h"
#include "gpu/pricing/pass.h"

namespace warpcalc::pricing {

// The rows of a book that need the grid. Each is solved on the smallest grid that suits it, and
// again on a larger one while the two halves of its extrapolation disagree. Vega and rho then come
// from bumped copies on that same grid.
class GridRows {
 public:
  struct Result {
    Sensitivities sensitivities;
    bool converged = false;
    bool certain = false;  // it needed no grid after all
  };

  static constexpr uint64_t kHostBytesPerRow = 640;

  explicit GridRows(bool greeks) : greeks_(greeks) {}

  // The option's dividends must live as long as this.
  void Add(uint32_t row, const Option& option);
  // Adds what is needed next, given the results of the last pass.
  void Plan(Pass& pass);
  // Once Plan has added nothing.
  void ForEach(const std::function<void(uint32_t row, const Result&)>& visit) const;

 private:
  // kEuropean is the floor under an American with dividends, which has no formula.
  enum Role : uint8_t {
    kBase,
    kEuropean,
    kLessVolatile,
    kMoreVolatile,
    kLowerRate,
    kHigherRate,
    kRoles
  };

  struct Solve {
    int nodes = 0;  // 0 until it is asked for
    GridResult result;
  };

  struct Row {
    uint32_t index;
    Option option;
    std::array<Solve, kRoles> solves;
  };

  static Option OptionFor(const Row& row, Role role);
  bool Refine(Pass& pass, size_t place, Role role);
  void Request(Pass& pass, size_t place, Role role, int nodes);

  bool greeks_;
  std::deque<Row> rows_;
};

}  // namespace warpcalc::pricing
