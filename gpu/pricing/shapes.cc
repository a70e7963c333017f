#include "gpu/pricing/shapes.h"

#include "gpu/pricing/implied/search.h"
#include "gpu/pricing/slow_grid/rows.h"
#include "gpu/pricing/tree/band.h"

namespace warpcalc::pricing {
namespace {

// In valuations by the formula.
constexpr double kBoundaryCost = 270;
constexpr double kGridCostPerStep = 1.0 / 200;

int StepsOf(const Kernel* kernel) {
  return kernel == &kGrid ? 3 : kernel == &kBoundary || kernel == &kAmericanTree ? 2 : 1;
}

}  // namespace

Work AutoWork(const Option& given, Question question) {
  const double valuations = question == Question::kPrice    ? 1
                            : question == Question::kGreeks ? 3
                                                            : 5;
  Option o = Trimmed(given);
  if (IsAsEuropean(o)) return {&kFormula, valuations};
  if (question == Question::kVolatility) {
    // Any search may end on the grid, and is likely to if an ordinary volatility would be there.
    o.volatility = 0.2;
    if (ChooseMethod(o) != Method::kGrid) return {&kGrid, valuations * kBoundaryCost};
  } else if (ChooseMethod(o) != Method::kGrid) {
    return {&kBoundary, valuations * kBoundaryCost};
  }
  const double solves = question == Question::kGreeks ? 6 : valuations;
  o.american = true;  // which a European is also solved as
  return {&kGrid, solves * kGridCostPerStep * grid::WorkOf(o)};
}

Work OneStepWork(Model model, Question question) {
  if (model == Model::kHeston) return {&kHeston, question == Question::kGreeks ? 2.0 : 1.0};
  return {&kBachelier, question == Question::kVolatility ? 5.0 : 1.0};
}

Work TreeWork(const Option& given, const TreeSettings& tree) {
  const double width = kReach * std::sqrt(tree.steps) + 32;
  if (IsAsEuropean({given.american, given.call, 0, 0, given.rate, given.dividend_yield}))
    return {&kEuropeanTree, width * (tree.kind == TreeKind::kSmooth ? 20 : 1)};
  constexpr int kSetUpInSteps = 64;
  // Leisen-Reimer computes its gains afresh at every step.
  const double effort = tree.kind == TreeKind::kLeisenReimer ? 12
                        : tree.kind == TreeKind::kSmooth     ? 1.6
                                                             : 1;
  return {&kAmericanTree, width * (tree.steps + kSetUpInSteps) * effort};
}

Work SlowGridWork(const Option& given, Question question, int nodes) {
  constexpr double kStepsPerSample = 40;
  const Option o = slow_grid::WithStrike(Trimmed(given));
  const slow_grid::GridPlan plan(o, {.for_greeks = question == Question::kGreeks});
  int paid = plan.dividends();
  double steps = paid * slow_grid::SamplesAtExDate(nodes) * kStepsPerSample;
  for (double end = o.expiry_years; end > 0;) {
    const double start = plan.StartBefore(end, paid);
    steps += slow_grid::GridPlan::StepsOf(start, end, nodes) + kStepsPerSample;
    if (start == plan.ExDate(paid - 1)) --paid;
    end = start;
  }
  return {&kSlowGrid, steps * nodes};
}

Work operator+(const Work& a, const Work& b) {
  return {StepsOf(a.kernel) >= StepsOf(b.kernel) ? a.kernel : b.kernel, a.cost + b.cost};
}

JobShape ShapeOf(const Kernel& kernel, Question question, int size) {
  JobShape shape{.kernel = &kernel,
                 .variant = VariantOf(question, size),
                 .units_per_multiprocessor = 512,
                 .kind = Direct(),
                 .output = {0, OutputLayout(question, 1).end}};
  if (&kernel == &kFormula || &kernel == &kBachelier || &kernel == &kHeston ||
      &kernel == &kEuropeanTree)
    return shape;
  if (&kernel == &kAmericanTree) {
    shape.units_per_multiprocessor = 16.0 * kNarrowCapacity / size;
    return shape;
  }
  shape.kind = Plain();
  shape.scratch = {sizeof(PerQueue), sizeof(PerQueue)};
  if (&kernel == &kSlowGrid) {
    shape.units_per_multiprocessor = size < slow_grid::kLargeGrid ? 16 : 8;
    shape.kind = Resident{question == Question::kGreeks ? uint32_t{slow_grid::kGreeksRounds}
                                                        : uint32_t{slow_grid::kPriceRounds}};
    shape.scratch.per_unit += sizeof(slow_grid::Solves);
    return shape;
  }
  shape.units_per_multiprocessor = &kernel == &kBoundary ? 512 / kBoundaryNodes : 16;
  if (question == Question::kVolatility) shape.scratch.per_unit += sizeof(VolatilitySearch);
  return shape;
}

// A launch on the grid ends with a few rows that take many times the mean, so it needs enough
// others to outweigh them. On an H100, 8 ms in place of 4 make the market's Greeks 8% quicker, and
// 16 ms gain no more.
double LeastRows(const JobShape& shape) {
  if (shape.kernel != &kGrid) return shape.units_per_multiprocessor;
  const double seconds = shape.variant == VariantOf(Question::kPrice) ? 2e-3 : 8e-3;
  return std::max(shape.units_per_multiprocessor,
                  seconds * kGrid.multiprocessor_rate / shape.unit_cost);
}

}  // namespace warpcalc::pricing
