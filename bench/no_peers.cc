// Takes the place of peers.cu in a build without CUDA, where the benchmarks that use it are
// skipped.
#include <cstdlib>

#include "bench/peers.h"

namespace warpcalc::bench {

void CubSumOfFloats(const Batch& /*batch*/, CudaStreamHandle /*stream*/) { std::abort(); }
void CubSumOfDoubles(const Batch& /*batch*/, CudaStreamHandle /*stream*/) { std::abort(); }
void CubSumOfLongs(const Batch& /*batch*/, CudaStreamHandle /*stream*/) { std::abort(); }
void CopyOnDevice(const Batch& /*batch*/, CudaStreamHandle /*stream*/) { std::abort(); }
void CurandPi(const Batch& /*batch*/, CudaStreamHandle /*stream*/) { std::abort(); }
void CurandAsian(const Batch& /*batch*/, CudaStreamHandle /*stream*/) { std::abort(); }
void CurandHeston(const Batch& /*batch*/, CudaStreamHandle /*stream*/) { std::abort(); }

}  // namespace warpcalc::bench
