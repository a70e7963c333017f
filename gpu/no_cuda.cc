// Takes the place of every CUDA source in a build without the toolkit.
#include <cstdlib>

#include "gpu/bigint/kernels.h"
#include "gpu/device/cuda_device.h"
#include "gpu/pi/kernels.h"
#include "gpu/pi_digits/kernels.h"
#include "gpu/pricing/kernels.h"
#include "gpu/pricing/paths/kernels.h"
#include "gpu/scan/kernels.h"

namespace warpcalc {

absl::StatusOr<std::unique_ptr<Device>> OpenCudaDevice(int /*ordinal*/) {
  return absl::NotFoundError("this build has no CUDA support");
}

// Only a CUDA stream calls a launcher, and none can exist.
#define WARPCALC_ABSENT(launcher) \
  void launcher(const Batch&, CudaStreamHandle) { std::abort(); }

WARPCALC_ABSENT(bigint::LaunchArithmetic)
WARPCALC_ABSENT(bigint::LaunchGather)
WARPCALC_ABSENT(bigint::LaunchGcd)
WARPCALC_ABSENT(bigint::LaunchHuge)
WARPCALC_ABSENT(bigint::LaunchPower)
WARPCALC_ABSENT(bigint::LaunchPrime)
WARPCALC_ABSENT(bigint::LaunchSquares)
WARPCALC_ABSENT(bigint::LaunchTableProducts)
WARPCALC_ABSENT(pi::LaunchCountHits)
WARPCALC_ABSENT(pi::LaunchCountSobolHits)
WARPCALC_ABSENT(pi_digits::LaunchBellard)
WARPCALC_ABSENT(pricing::LaunchAmericanTrees)
WARPCALC_ABSENT(pricing::LaunchBachelier)
WARPCALC_ABSENT(pricing::LaunchBeginRows)
WARPCALC_ABSENT(pricing::LaunchBoundaries)
WARPCALC_ABSENT(pricing::LaunchEuropeanTrees)
WARPCALC_ABSENT(pricing::LaunchGrids)
WARPCALC_ABSENT(pricing::LaunchHeston)
WARPCALC_ABSENT(pricing::LaunchRisk)
WARPCALC_ABSENT(pricing::LaunchSlowGrids)
WARPCALC_ABSENT(pricing::paths::LaunchFits)
WARPCALC_ABSENT(pricing::paths::LaunchWalks)
WARPCALC_ABSENT(scan::LaunchScan)

}  // namespace warpcalc
