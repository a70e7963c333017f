#include "gpu/pricing/paths/catalogue.h"
#include "gpu/pricing/paths/fit.h"
#include "gpu/pricing/paths/kernels.h"

namespace warpcalc::pricing::paths {
namespace {

struct OneCore {
  template <class Function>
  static void ForEach(uint32_t count, Function f) {
    for (uint32_t i = 0; i < count; ++i) f(i);
  }
};

}  // namespace

void WalkOnCpu(const Batch& batch) {
  WithModelAndPayoff<double>(Variant(batch.variant), [&]<class Model, class Chosen>() {
    WalkMemory<Model> memory;
    for (uint64_t unit = 0; unit < batch.units; ++unit)
      SumUnit<OneCore, Model, typename Chosen::template Tally<double>>({batch, unit}, memory);
  });
}

void FitOnCpu(const Batch& batch) {
  WithModelAndPayoff<double>(Variant(batch.variant), [&]<class Model, class Chosen>() {
    if constexpr (Chosen::kExercisedEarly) {
      using Fit = Fitter<OneCore, Model, typename Chosen::template Terms<double>>;
      FitMemory<Model> memory;
      for (uint64_t unit = 0; unit < batch.units; ++unit)
        Fit::RunRounds(batch, {batch, unit}, memory);
    }
  });
}

}  // namespace warpcalc::pricing::paths
