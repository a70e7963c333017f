// A group of lanes owns one entry of a table, or one power, as in launch.cuh. The squares are one
// group's work, so the latency of a product's steps limits them.
#include "gpu/bigint/warp/launch.cuh"

namespace warpcalc::bigint {
namespace {

template <TableStage kStage, Routine kRoutine, int L>
__global__ void __launch_bounds__(kThreads, ThreadsPerMultiprocessor(kRoutine) / kThreads)
    ComputeTableUnits(Batch batch) {
  const WarpLanes lanes = WarpLanes::Of(batch);
  ComputeTableUnit<kStage, kRoutine, L>(lanes, batch, lanes.group());
}

template <TableStage kStage>
void Launch(const Batch& batch, CudaStreamHandle stream) {
  VisitTableClass<kStage>(SizeClass::OfVariant(batch.variant), [&]<Routine kRoutine, int L> {
    ComputeTableUnits<kStage, kRoutine, L><<<BlocksFor(batch), kThreads, 0, stream>>>(batch);
  });
}

}  // namespace

void LaunchSquares(const Batch& batch, CudaStreamHandle stream) {
  Launch<TableStage::kSquares>(batch, stream);
}

void LaunchTableProducts(const Batch& batch, CudaStreamHandle stream) {
  Launch<TableStage::kProducts>(batch, stream);
}

}  // namespace warpcalc::bigint
