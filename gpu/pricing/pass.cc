#include "gpu/pricing/pass.h"

#include "gpu/pricing/direct.h"
#include "gpu/pricing/tree/band.h"

namespace warpcalc::pricing {

JobShape RowJob::Shape(DeviceKind /*device*/) const {
  JobShape shape = shape_;
  shape.units = ids_.size();
  shape.input.fixed = sizeof(PieceHeader);
  return shape;
}

void RowJob::Stage(Range range, std::span<std::byte> input) const {
  const uint64_t stride = shape_.input.per_unit;
  Store(input, PieceHeader{tree_, stride});
  for (uint64_t i = 0; i < range.count; ++i)
    write_(ids_[range.first + i], input.subspan(sizeof(PieceHeader) + i * stride, stride));
}

void RowJob::Collect(Range range, std::span<const std::byte> output) {
  const uint64_t stride = shape_.output.per_unit;
  for (uint64_t i = 0; i < range.count; ++i)
    read_(ids_[range.first + i], output.subspan(i * stride, stride));
}

Jobs Pass::jobs() const {
  Jobs jobs;
  for (const auto& [key, job] : jobs_) jobs.push_back(job.get());
  return jobs;
}

JobShape TreeShape(const TreeSettings& tree, bool american) {
  const double width = kReach * std::sqrt(tree.steps) + 32;
  JobShape shape{.kernel = &kEuropeanTree,
                 .unit_cost = width * (tree.kind == TreeKind::kSmooth ? 20 : 1),
                 .units_per_multiprocessor = 512,
                 .single_pass = true,
                 .input = {0, sizeof(Put)},
                 .output = {0, sizeof(double)}};
  if (!american) return shape;
  constexpr int kSetUpInSteps = 64;
  // Leisen-Reimer computes its gains afresh at every step.
  const double effort = tree.kind == TreeKind::kLeisenReimer ? 12
                        : tree.kind == TreeKind::kSmooth     ? 1.6
                                                             : 1;
  shape.kernel = &kAmericanTree;
  shape.variant = BandCapacity(tree.steps);
  shape.unit_cost = width * (tree.steps + kSetUpInSteps) * effort;
  shape.units_per_multiprocessor = 16.0 * kNarrowCapacity / BandCapacity(tree.steps);
  return shape;
}

JobShape DirectShape(const Kernel& kernel, Question question) {
  JobShape shape{.kernel = &kernel,
                 .variant = static_cast<uint32_t>(question),
                 .units_per_multiprocessor = &kernel == &kBoundary ? 512.0 / kBoundaryNodes : 512.0,
                 .single_pass = question != Question::kVolatility || &kernel != &kBoundary,
                 .input = {0, sizeof(Contract)},
                 .output = {0, sizeof(double)}};
  if (question == Question::kGreeks) {
    shape.unit_cost = 3;
    shape.output.per_unit = sizeof(Sensitivities);
  } else if (question == Question::kVolatility) {
    shape.unit_cost = 5;
    shape.input.per_unit = sizeof(Quoted);
    shape.output.per_unit = sizeof(Implied);
    if (&kernel == &kBoundary) shape.scratch.per_unit = sizeof(BegunSearch);
  }
  return shape;
}

}  // namespace warpcalc::pricing
