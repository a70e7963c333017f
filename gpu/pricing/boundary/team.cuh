// Sixteen lanes that find a put's exercise boundary together, each lane one of its nodes.
#pragma once

#include "gpu/core/warp.h"
#include "gpu/pricing/boundary/boundary.h"

namespace warpcalc::pricing::boundary {

inline constexpr int kThreads = 64;
inline constexpr int kTeam = kBoundaryNodes;
static_assert(kWarpSize % kTeam == 0 && kPremiumPoints % kTeam == 0);

static __device__ constexpr BoundaryTables kTables = MakeBoundaryTables();

// The two teams of a warp keep in step. Left to drift apart they would take turns, at half the
// speed.
class Team {
 public:
  __device__ Team() : rank_(threadIdx.x % kTeam) {
    __shared__ double of_block[kThreads];
    squares_ = of_block + threadIdx.x / kTeam * kTeam;
  }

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

// Leaves the boundary in the team's squares.
__device__ inline void FindBoundary(const Team& team, const BoundaryPut& put) {
  const double rough = Iterate(team, put, kTables.rough, kRoughRounds, put.FirstDepth(team.rank()));
  team.Share(Iterate(team, put, kTables.fine, kFineRounds, rough));
}

}  // namespace warpcalc::pricing::boundary
