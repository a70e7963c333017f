// A block has one unit, and a thread walks its share of the paths one after another, in floats. The
// special-function units and the rate at which instructions issue limit the speed. A fit is limited
// by its one block.
#include "gpu/pricing/paths/catalogue.h"
#include "gpu/pricing/paths/fit.h"
#include "gpu/pricing/paths/kernels.h"

namespace warpcalc::pricing::paths {
namespace {

struct Block {
  template <class Function>
  __device__ static void ForEach(uint32_t count, Function f) {
#pragma unroll 1
    for (uint32_t i = threadIdx.x; i < count; i += kLanes) f(i);
    __syncthreads();  // publishes what f wrote
  }
};

template <class Model, class Chosen>
__global__ void __launch_bounds__(kLanes, Model::kMostFactors > kFewAssets ? 2 : 4)
    Walks(Batch batch) {
  __shared__ WalkMemory<Model> memory;
  SumUnit<Block, Model, typename Chosen::template Tally<float>>({batch, blockIdx.x}, memory);
}

template <class Model, class Chosen>
__global__ void __launch_bounds__(kLanes) Fits(Batch batch) {
  __shared__ FitMemory<Model> memory;
  using Fit = Fitter<Block, Model, typename Chosen::template Terms<float>>;
  Fit::RunRounds(batch, {batch, blockIdx.x}, memory);
}

}  // namespace

void LaunchWalks(const Batch& batch, CudaStreamHandle stream) {
  WithModelAndPayoff<float>(Variant(batch.variant), [&]<class Model, class Chosen>() {
    Walks<Model, Chosen><<<static_cast<uint32_t>(batch.units), kLanes, 0, stream>>>(batch);
  });
}

void LaunchFits(const Batch& batch, CudaStreamHandle stream) {
  WithModelAndPayoff<float>(Variant(batch.variant), [&]<class Model, class Chosen>() {
    if constexpr (Chosen::kExercisedEarly)
      Fits<Model, Chosen><<<static_cast<uint32_t>(batch.units), kLanes, 0, stream>>>(batch);
  });
}

}  // namespace warpcalc::pricing::paths
