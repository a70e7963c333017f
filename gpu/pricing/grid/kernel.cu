// A block solves one option: a warp in floats, and four warps in doubles, where a row may take
// thirty times the work and a whole slice waits for it. The rate at which instructions issue limits
// the speed.
#include "gpu/pricing/grid/block.cuh"
#include "gpu/pricing/grid/rows.h"

namespace warpcalc::pricing {
namespace {

using namespace grid;

// The blocks that a multiprocessor holds. On an H100, with 16 and 3 the market's launches take
// about 2% longer.
constexpr int kGreeksBlocks = 12;
constexpr int kDoubleBlocks = 4;
constexpr int kLanesForDoubles = 128;

// Each launch has a block for every row of the batch, and those past the end of its queue leave.
__global__ void __launch_bounds__(kWarpSize, kPriceBlocks) Prices(Batch batch) {
  if (blockIdx.x >= LengthOf(batch, Queue::kGrid)) return;
  FindPrice(Block<kWarpSize>(), Queued(batch, Queue::kGrid, blockIdx.x));
}

__global__ void __launch_bounds__(kWarpSize, kPriceBlocks) Volatilities(Batch batch) {
  if (blockIdx.x >= LengthOf(batch, Queue::kGrid)) return;
  FindVolatility(Block<kWarpSize>(), Queued(batch, Queue::kGrid, blockIdx.x));
}

__global__ void __launch_bounds__(kWarpSize, kGreeksBlocks) GreeksInFloats(Batch batch) {
  if (blockIdx.x >= LengthOf(batch, Queue::kGridGreeks)) return;
  FindGreeksInFloats(Block<kWarpSize>(), Queued(batch, Queue::kGridGreeks, blockIdx.x));
}

// Few rows come here, so the blocks share them out. The sharp ones take longest, and go first.
__global__ void __launch_bounds__(kLanesForDoubles, kDoubleBlocks) GreeksInDoubles(Batch batch) {
  const uint32_t sharp = LengthOf(batch, Queue::kSharpGreeks);
  const uint32_t all = sharp + LengthOf(batch, Queue::kDoubleGreeks);
  for (uint32_t i = blockIdx.x; i < all; i += gridDim.x) {
    FindGreeksInDoubles(Block<kLanesForDoubles>(),
                        i < sharp ? Queued(batch, Queue::kSharpGreeks, i)
                                  : Queued(batch, Queue::kDoubleGreeks, i - sharp),
                        i < sharp ? Aim::kSharpGreeks : Aim::kGreeks);
  }
}

}  // namespace

void LaunchGrids(const Batch& batch, CudaStreamHandle stream) {
  const auto blocks = static_cast<uint32_t>(batch.units);
  const auto first = QuestionOf(batch) == Question::kVolatility ? Volatilities : Prices;
  first<<<blocks, kWarpSize, 0, stream>>>(batch);
  if (QuestionOf(batch) != Question::kGreeks) return;
  GreeksInFloats<<<blocks, kWarpSize, 0, stream>>>(batch);
  GreeksInDoubles<<<std::min(blocks, 1024 + blocks / 16), kLanesForDoubles, 0, stream>>>(batch);
}

}  // namespace warpcalc::pricing
