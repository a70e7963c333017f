// A team of sixteen lanes takes one option, each lane a node of its boundary and a
// sixteenth of its premium, so even a lone option is quick. The fp64 units limit the speed, mostly
// through the normal distribution.
#include "gpu/core/sizes.h"
#include "gpu/pricing/boundary/rows.h"
#include "gpu/pricing/boundary/team.cuh"

namespace warpcalc::pricing {
namespace {

using namespace boundary;

__device__ __noinline__ Valuation ByBoundary(Put put) {
  const Team team;
  const BoundaryPut problem(put, kTables);
  FindBoundary(team, problem);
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
