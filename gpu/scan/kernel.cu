// A block scans one tile and a thread one run of it, in a single pass over memory.
//
// Memory bandwidth limits the speed, provided enough loads are in flight while other tiles wait for
// their prefix. So a tile waits in shared memory, where six fit on a multiprocessor, and its items
// pass through registers twice: once for the total and once for the results.
//
// Where regrouping proves unsafe, the kernel only reports it, and the host walks the items.
#include <cuda_pipeline_primitives.h>

#include "gpu/scan/look_back.cuh"
#include "gpu/scan/order.h"
#include "gpu/scan/settings.h"

namespace warpcalc::scan {
namespace {

static_assert(kRunsPerGroup == kWarpSize, "a warp scans a group");

constexpr int kChunkBytes = 16;
constexpr int kChunksPerRun = kRunBytes / kChunkBytes;
constexpr int kChunksPerGroup = kChunksPerRun * kRunsPerGroup;

template <class Item>
struct alignas(kChunkBytes) Chunk {
  static constexpr int kItems = kChunkBytes / sizeof(Item);
  Item items[kItems];
};

// Permutes chunks so that eight lanes use different banks, whether they take neighbouring chunks
// or the same chunk of neighbouring runs.
__device__ int Swizzle(int chunk) { return chunk ^ (chunk / kChunksPerRun % 8); }

// The calling warp's part of a tile, in shared memory.
template <class Op>
class Group {
 public:
  using Item = typename Op::Item;
  using Total = typename Op::Total;

  // `runs` of its runs hold input. That may be none, or more than it has.
  __device__ Group(Chunk<Item>* memory, int runs)
      : chunks_(memory), runs_(runs), lane_(threadIdx.x % kWarpSize) {}

  __device__ void Load(const Chunk<Item>* from) {
#pragma unroll
    for (int i = 0; i < kChunksPerRun; ++i) {
      const int chunk = i * kWarpSize + lane_;
      if (chunk < runs_ * kChunksPerRun) {
        __pipeline_memcpy_async(&chunks_[Swizzle(chunk)], &from[chunk], kChunkBytes);
      }
    }
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncwarp();  // lanes read what other lanes loaded
  }

  // `heads` are the lane's run's. A warp without any takes the loops that do not look for them.
  template <bool kSegmented>
  __device__ Total RunTotal(uint64_t heads, const Total& start) const {
    Total total = Op::Identity();
    if (lane_ >= runs_) return total;
#pragma unroll kUnroll
    for (int i = 0; i < kChunksPerRun; ++i, heads >>= Chunk<Item>::kItems) {
      const Chunk<Item> chunk = chunks_[Swizzle(lane_ * kChunksPerRun + i)];
#pragma unroll
      for (int j = 0; j < Chunk<Item>::kItems; ++j)
        total = Op::Take(kSegmented && (heads & 1U << j) != 0 ? start : total, chunk.items[j]);
    }
    return total;
  }

  // Replaces the run's items by their results, and takes them into `total`. Returns the first that
  // overflowed, or -1.
  template <bool kSegmented>
  __device__ int ScanRun(Total& total, uint64_t heads, const Total& start) {
    constexpr int kNone = 1 << 30;
    int overflow = kNone;
    if (lane_ >= runs_) return -1;
#pragma unroll kUnroll
    for (int i = 0; i < kChunksPerRun; ++i, heads >>= Chunk<Item>::kItems) {
      Chunk<Item>& place = chunks_[Swizzle(lane_ * kChunksPerRun + i)];
      Chunk<Item> chunk = place;
#pragma unroll
      for (int j = 0; j < Chunk<Item>::kItems; ++j) {
        const Total before = kSegmented && (heads & 1U << j) != 0 ? start : total;
        total = Op::Take(before, chunk.items[j]);
        if (Op::Overflows(before, chunk.items[j], total))
          overflow = min(overflow, i * Chunk<Item>::kItems + j);
        chunk.items[j] = Op::Result(total);
      }
      place = chunk;
    }
    return overflow == kNone ? -1 : overflow;
  }

  __device__ void Store(Chunk<Item>* to) const {
    __syncwarp();  // lanes store what other lanes scanned
#pragma unroll 8
    for (int i = 0; i < kChunksPerRun; ++i) {
      const int chunk = i * kWarpSize + lane_;
      if (chunk < runs_ * kChunksPerRun) to[chunk] = chunks_[Swizzle(chunk)];
    }
  }

 private:
  // Operators that branch gain nothing from unrolling.
  static constexpr int kUnroll =
      std::is_same_v<Total, Scaled> || std::is_same_v<Total, Exponentials> ? 1 : 4;

  Chunk<Item>* chunks_;
  int runs_;
  int lane_;
};

// That of the lane `distance` below.
template <class Op>
__device__ Partial<Op> ShuffleUp(const Partial<Op>& partial, int distance) {
  using Total = typename Op::Total;
  uint32_t words[sizeof(Total) / sizeof(uint32_t)];
  memcpy(words, &partial.total, sizeof words);
#pragma unroll
  for (uint32_t& word : words) word = __shfl_up_sync(kWholeWarp, word, distance);
  Partial<Op> below;
  memcpy(&below.total, words, sizeof words);
  below.restarted =
      (__ballot_sync(kWholeWarp, partial.restarted) << distance >> threadIdx.x % kWarpSize & 1) !=
      0;
  return below;
}

template <class Op>
__device__ Partial<Op> ScanWarp(Partial<Op> partial) {
#pragma unroll
  for (int distance = 1; distance < kWarpSize; distance *= 2) {
    const Partial<Op> earlier = ShuffleUp(partial, distance);
    if (threadIdx.x % kWarpSize >= distance) partial = earlier.Then(partial);
  }
  return partial;
}

template <class Op>
__global__ void __launch_bounds__(kRunsPerTile, 6) ScanTiles(Batch batch) {
  using Item = typename Op::Item;
  using Total = typename Op::Total;
  constexpr uint64_t kRunItems = kRunBytes / sizeof(Item);
  constexpr uint64_t kTileItems = kTileBytes / sizeof(Item);
  __shared__ Chunk<Item> memory[kTileBytes / kChunkBytes];
  __shared__ Total group_totals[kGroupsPerTile];
  __shared__ bool group_restarts[kGroupsPerTile];
  __shared__ Total tile_prefix;
  __shared__ int ticket;

  // Take a tile. Blocks may start in any order, but tickets are drawn in order, so a tile only ever
  // waits for tiles that are already running.
  const Piece piece = batch.PieceOf(blockIdx.x);
  if (threadIdx.x == 0) ticket = atomicAdd(batch.At<int>(piece.scratch), 1);
  const InputHeader& header = *batch.At<const InputHeader>(piece.input);
  const uint64_t items = header.items;
  __syncthreads();  // publishes the ticket
  const int tile = ticket;
  const int warp = threadIdx.x / kWarpSize;
  const int lane = threadIdx.x % kWarpSize;
  const uint64_t items_left = items - tile * kTileItems;
  const int runs = (min(items_left, kTileItems) + kRunItems - 1) / kRunItems;
  const uint64_t first_chunk = (uint64_t{kGroupsPerTile} * tile + warp) * kChunksPerGroup;

  // Load, and total the runs and groups.
  const uint64_t heads =
      header.heads != 0 && threadIdx.x < runs
          ? batch.At<const uint64_t>(piece.input +
                                     header.heads)[uint64_t{kRunsPerTile} * tile + threadIdx.x]
          : 0;
  Group<Op> group(memory + warp * kChunksPerGroup, runs - warp * kRunsPerGroup);
  group.Load(batch.At<const Chunk<Item>>(piece.input + sizeof(InputHeader)) + first_chunk);
  const bool segmented = __any_sync(kWholeWarp, heads != 0);
  const Total start = header.start.As<Total>();
  const Partial<Op> through_run =
      ScanWarp<Op>({segmented ? group.template RunTotal<true>(heads, start)
                              : group.template RunTotal<false>(0, start),
                    heads != 0});
  if (lane == kWarpSize - 1) {
    group_totals[warp] = through_run.total;
    group_restarts[warp] = through_run.restarted;
  }
  __syncthreads();  // publishes the group totals
  Partial<Op> whole_tile;
  Partial<Op> before_group;
#pragma unroll
  for (int i = 0; i < kGroupsPerTile; ++i) {
    if (i == warp) before_group = whole_tile;
    whole_tile = whole_tile.Then({group_totals[i], group_restarts[i]});
  }
  const Partial<Op> in_tile = before_group.Then(through_run);
  Partial<Op> before_run = ShuffleUp(in_tile, 1);
  if (lane == 0) before_run = before_group;

  // Exchange totals with the other tiles. That of a tile with a head is already its prefix.
  OutputHeader& result = *batch.At<OutputHeader>(piece.output);
  if (warp == 0) {
    const TileStates<Total> states(batch.At<uint64_t>(piece.scratch + kTicketBytes), piece.units);
    if (tile > 0 && lane == 0)
      states.Publish(tile, whole_tile.restarted ? Stage::kPrefix : Stage::kTotal, whole_tile.total);
    const Total prefix = tile == 0 ? header.carry.As<Total>() : LookBack<Op>(states, tile);
    if (lane == 0) {
      const Total through_tile = Partial<Op>{prefix}.Then(whole_tile).total;
      states.Publish(tile, Stage::kPrefix, through_tile);
      tile_prefix = prefix;
      if (items_left / kTileItems == 1) result.carry = AnyTotal::Of(through_tile);
    }
  }
  __syncthreads();  // publishes the tile's prefix

  // Scan and store.
  Total total = Op::StartOfRun(Partial<Op>{tile_prefix}.Then(before_run).total);
  const int overflow = segmented ? group.template ScanRun<true>(total, heads, start)
                                 : group.template ScanRun<false>(total, 0, start);
  group.Store(batch.At<Chunk<Item>>(piece.output + sizeof(OutputHeader)) + first_chunk);

  // Report an unsafe regrouping or an overflow.
  if (threadIdx.x < runs && !Op::Agree(total, Partial<Op>{tile_prefix}.Then(in_tile).total))
    result.needs_walk = true;
  if (overflow >= 0 && header.find_overflow) {
    atomicMax(reinterpret_cast<unsigned long long*>(&result.items_from_overflow),
              items_left - (threadIdx.x * kRunItems + overflow));
  }
}

}  // namespace

void LaunchScan(const Batch& batch, CudaStreamHandle stream) {
  VisitOperator(batch.variant, [&]<class Op>(Op) {
    ScanTiles<Op><<<static_cast<uint32_t>(batch.units), kRunsPerTile, 0, stream>>>(batch);
  });
}

}  // namespace warpcalc::scan
