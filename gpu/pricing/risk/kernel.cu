// A thread begins a cell, sixteen lanes or a warp solve a ladder, and a thread adds up a scenario
// of a tile. The fp64 units limit the boundary method, and the rate of instructions limits the
// grid.
#include "gpu/pricing/boundary/team.cuh"
#include "gpu/pricing/grid/block.cuh"
#include "gpu/pricing/risk/steps.h"

namespace warpcalc::pricing {
namespace {

using namespace risk;
using boundary::kTeam;

constexpr uint32_t kCellThreads = 128;
// The host does not know how long the queues are, so this many blocks share each out. That is about
// one ladder for each team in a full slice.
constexpr uint64_t kMostBlocks = 1 << 15;

__global__ void __launch_bounds__(kCellThreads) BeginCells(Batch batch) {
  const Tile tile(batch, blockIdx.x);
  const uint32_t index = blockIdx.y * kCellThreads + threadIdx.x;
  if (index < tile.positions() * tile.scenarios()) BeginCell(batch, tile, blockIdx.x, index);
}

// Each lane holds four of the premium's points in registers, and adds them up for every spot.
class SharedPremium {
 public:
  static constexpr int kLanes = kTeam;

  __device__ explicit SharedPremium(const Put& put) {
    const BoundaryPut problem(put, boundary::kTables);
    boundary::FindBoundary(team_, problem);
    edge_ = problem.Edge(team_.squares());
#pragma unroll
    for (int i = 0; i < kEach; ++i)
      points_[i] = problem.PointAt(rank() + i * kTeam, team_.squares());
  }

  __device__ int rank() const { return team_.rank(); }
  __device__ static int Most(int count) {
    return max(count, __shfl_xor_sync(kWholeWarp, count, kTeam));
  }
  __device__ double edge() const { return edge_; }

  __device__ double At(double moneyness, double log_moneyness, int lanes) const {
    double mine = 0;
#pragma unroll 1
    for (int lane = 0; lane < min(lanes, kTeam); ++lane) {
      const double theirs = __shfl_sync(kWholeWarp, moneyness, lane, kTeam);
      const double log_theirs = __shfl_sync(kWholeWarp, log_moneyness, lane, kTeam);
      double sum = 0;
#pragma unroll
      for (const PremiumPoint& point : points_) sum += point.Value(theirs, log_theirs);
      sum = team_.Sum(sum);
      if (lane == rank()) mine = sum;
    }
    return mine;
  }

 private:
  static constexpr int kEach = kPremiumPoints / kTeam;
  static_assert(2 * kTeam == kWarpSize);

  boundary::Team team_;
  double edge_;
  PremiumPoint points_[kEach];
};

// A team past the end of the queue solves the last ladder again, to keep in step with its twin.
__global__ void __launch_bounds__(boundary::kThreads, 512 / boundary::kThreads)
    BoundaryLadders(Batch batch) {
  constexpr uint32_t kTeams = boundary::kThreads / kTeam;
  const uint32_t length = LengthOf(batch, Queue::kBoundary);
  for (uint32_t index = blockIdx.x * kTeams + threadIdx.x / kTeam; (index & ~1U) < length;
       index += gridDim.x * kTeams) {
    const Cell ladder = Queued(batch, Queue::kBoundary, min(index, length - 1));
    const SharedPremium premium(AsPut(Trimmed(ladder.shifted())));
    ClimbBoundary(premium, ladder, index < length ? ladder.rungs() : 0);
  }
}

__global__ void __launch_bounds__(kWarpSize, grid::kPriceBlocks) GridLadders(Batch batch) {
  const grid::Block<kWarpSize> team;
  const uint32_t length = LengthOf(batch, Queue::kGrid);
  for (uint32_t index = blockIdx.x; index < length; index += gridDim.x)
    ClimbGrid(team, team.Memory<grid::PriceRule>(), Queued(batch, Queue::kGrid, index));
}

__global__ void __launch_bounds__(kCellThreads) Sums(Batch batch) {
  const Tile tile(batch, blockIdx.x);
  for (uint32_t scenario = threadIdx.x; scenario < tile.scenarios(); scenario += kCellThreads)
    AddUp(tile, scenario);
}

}  // namespace

void LaunchRisk(const Batch& batch, CudaStreamHandle stream) {
  const auto tiles = static_cast<uint32_t>(batch.units);
  const auto parts = static_cast<uint32_t>(DivideRoundingUp(1U << batch.variant, kCellThreads));
  const auto blocks = static_cast<uint32_t>(std::min(batch.units << batch.variant, kMostBlocks));
  BeginCells<<<dim3(tiles, parts), kCellThreads, 0, stream>>>(batch);
  BoundaryLadders<<<blocks, boundary::kThreads, 0, stream>>>(batch);
  GridLadders<<<blocks, kWarpSize, 0, stream>>>(batch);
  Sums<<<tiles, kCellThreads, 0, stream>>>(batch);
}

}  // namespace warpcalc::pricing
