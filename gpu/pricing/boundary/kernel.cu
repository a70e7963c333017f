// A team of sixteen lanes takes one option, each lane a node of its boundary and a
// sixteenth of its premium, so even a lone option is quick. The fp64 units limit the speed, mostly
// through the normal distribution.
#include "gpu/core/sizes.h"
#include "gpu/core/warp.h"
#include "gpu/pricing/boundary/rows.h"

namespace warpcalc::pricing {
namespace {

constexpr int kThreads = 64;
constexpr int kTeam = kBoundaryNodes;
static_assert(kWarpSize % kTeam == 0 && kPremiumPoints % kTeam == 0);

__device__ constexpr BoundaryTables kTables = MakeBoundaryTables();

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

// There is a team for every row of the batch, and warps past the end of the queue leave.
template <Question kQuestion>
__global__ void __launch_bounds__(kThreads, 512 / kThreads) Boundaries(Batch batch) {
  const uint32_t index = blockIdx.x * (kThreads / kTeam) + threadIdx.x / kTeam;
  const uint32_t length = LengthOf(batch, Queue::kBoundary);
  const bool live = index < length;
  if (!HalfWarp::Any(live)) return;
  AnswerByBoundary(HalfWarp{live && threadIdx.x % kTeam == 0},
                   Queued(batch, Queue::kBoundary, live ? index : length - 1), kQuestion);
}

}  // namespace

void LaunchBoundaries(const Batch& batch, CudaStreamHandle stream) {
  const auto blocks = static_cast<uint32_t>(DivideRoundingUp(batch.units * kTeam, kThreads));
  const auto kernel = QuestionOf(batch) == Question::kPrice    ? Boundaries<Question::kPrice>
                      : QuestionOf(batch) == Question::kGreeks ? Boundaries<Question::kGreeks>
                                                               : Boundaries<Question::kVolatility>;
  kernel<<<blocks, kThreads, 0, stream>>>(batch);
}

}  // namespace warpcalc::pricing
