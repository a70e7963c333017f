// The formula: a thread takes one option.
//
// The boundary method: a team of sixteen lanes takes one, each lane a node of its boundary and a
// sixteenth of its premium, so even a lone option is quick. The fp64 units limit the speed, mostly
// through the normal distribution.
#include "gpu/core/sizes.h"
#include "gpu/core/warp.h"
#include "gpu/pricing/direct.h"

namespace warpcalc::pricing {
namespace {

constexpr int kThreads = 64;
constexpr int kTeam = kBoundaryNodes;
static_assert(kWarpSize % kTeam == 0 && kPremiumPoints % kTeam == 0);

__device__ constexpr BoundaryTables kTables = MakeBoundaryTables();

__global__ void __launch_bounds__(kThreads) Formula(Batch batch) {
  const uint64_t unit = uint64_t{blockIdx.x} * kThreads + threadIdx.x;
  if (unit < batch.units) ComputeByFormula(batch, unit);
}

// A thread begins one row's search. Left to the teams, that stalls their valuations: on an H100,
// implied_vol_american takes 129 ms and not 92.
__global__ void __launch_bounds__(kThreads) BeginSearches(Batch batch) {
  const uint64_t unit = uint64_t{blockIdx.x} * kThreads + threadIdx.x;
  if (unit < batch.units) BeginSearch(batch, unit);
}

// The two teams of a warp keep in step. Left to drift apart they would take turns, at half the
// speed.
class Team {
 public:
  __device__ explicit Team(double* squares) : squares_(squares), rank_(threadIdx.x % kTeam) {}

  __device__ int rank() const { return rank_; }
  __device__ const double* squares() const { return squares_; }

  __device__ void Share(double depth) const {
    __syncwarp();  // ends the reads of the last round's squares
    squares_[rank_] = depth * depth;
    __syncwarp();  // publishes this round's
  }

  __device__ double Sum(double value) const {
#pragma unroll
    for (int distance = kTeam / 2; distance > 0; distance /= 2)
      value += __shfl_xor_sync(kWholeWarp, value, distance);
    return value;
  }

 private:
  double* squares_;
  int rank_;
};

template <int kPoints>
__device__ double Iterate(const Team& team, const BoundaryPut& put, const NodeRule<kPoints>& rule,
                          int rounds, double depth) {
  const BoundaryPut::Equation<kPoints> equation(put, rule, team.rank());
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) {
    team.Share(depth);
    depth = BoundaryPut::Relax(depth, equation.Improve(depth, team.squares()),
                               round > 0 && round < rounds - 1);
  }
  return depth;
}

__device__ __noinline__ Valuation ByBoundary(Put put) {
  __shared__ double squares[kThreads];
  const Team team(squares + threadIdx.x / kTeam * kTeam);
  const BoundaryPut problem(put, kTables);

  // Find the boundary.
  double depth = problem.FirstDepth(team.rank());
  depth = Iterate(team, problem, kTables.rough, kRoughRounds, depth);
  team.Share(Iterate(team, problem, kTables.fine, kFineRounds, depth));

  // Integrate along it.
  const Valuation mine = problem.Premium(Moneyness(put), team.squares(), team.rank(), kTeam);
  const Valuation held =
      WithPremium(put, {team.Sum(mine.value), team.Sum(mine.delta), team.Sum(mine.gamma)});
  return problem.IsExercised(Moneyness(put), team.squares()) ? ExerciseNow(put) : held;
}

struct HalfWarp {
  __device__ static Valuation Value(const Put& put) { return ByBoundary(put); }
  __device__ static bool Any(bool yes) { return __any_sync(kWholeWarp, yes); }
  bool writes;
};

__global__ void __launch_bounds__(kThreads, 512 / kThreads) Boundary(Batch batch) {
  const uint64_t unit = (uint64_t{blockIdx.x} * kThreads + threadIdx.x) / kTeam;
  const bool live = unit < batch.units;
  ComputeByBoundary(batch, live ? unit : batch.units - 1,
                    HalfWarp{live && threadIdx.x % kTeam == 0});
}

uint32_t Blocks(uint64_t threads) {
  return static_cast<uint32_t>(DivideRoundingUp(threads, kThreads));
}

}  // namespace

void LaunchFormula(const Batch& batch, CudaStreamHandle stream) {
  Formula<<<Blocks(batch.units), kThreads, 0, stream>>>(batch);
}

void LaunchBoundary(const Batch& batch, CudaStreamHandle stream) {
  if (static_cast<Question>(batch.variant) == Question::kVolatility)
    BeginSearches<<<Blocks(batch.units), kThreads, 0, stream>>>(batch);
  Boundary<<<Blocks(batch.units * kTeam), kThreads, 0, stream>>>(batch);
}

}  // namespace warpcalc::pricing
