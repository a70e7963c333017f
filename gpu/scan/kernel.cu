// A block scans one tile and a thread one run of it, in a single pass over memory.
//
// Memory bandwidth limits the speed, provided enough loads are in flight while other tiles wait for
// their prefix. So a tile waits in shared memory, where six fit on a multiprocessor, and its items
// pass through registers twice: once for the total and once for the results.
#include <cuda_pipeline_primitives.h>

#include "gpu/scan/look_back.cuh"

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

  __device__ Total RunTotal() const {
    Total total = Identity<Op>();
    if (lane_ >= runs_) return total;
#pragma unroll 4
    for (int i = 0; i < kChunksPerRun; ++i) {
      const Chunk<Item> chunk = chunks_[Swizzle(lane_ * kChunksPerRun + i)];
#pragma unroll
      for (const Item item : chunk.items) total = Op::Combine(total, static_cast<Total>(item));
    }
    return total;
  }

  // Replaces the run's items by their results. Returns the first that overflowed, or -1.
  __device__ int ScanRun(Total total) {
    constexpr int kNone = 1 << 30;
    int overflow = kNone;
    if (lane_ >= runs_) return -1;
#pragma unroll 4
    for (int i = 0; i < kChunksPerRun; ++i) {
      Chunk<Item>& place = chunks_[Swizzle(lane_ * kChunksPerRun + i)];
      Chunk<Item> chunk = place;
#pragma unroll
      for (int j = 0; j < Chunk<Item>::kItems; ++j) {
        const auto item = static_cast<Total>(chunk.items[j]);
        const Total next = Op::Combine(total, item);
        if (Op::Overflows(total, item, next)) overflow = min(overflow, i * Chunk<Item>::kItems + j);
        chunk.items[j] = ToItem<Op>(total = next);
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
  Chunk<Item>* chunks_;
  int runs_;
  int lane_;
};

template <class Op>
__device__ typename Op::Total ScanWarp(typename Op::Total total) {
#pragma unroll
  for (int distance = 1; distance < kWarpSize; distance *= 2) {
    const auto earlier = __shfl_up_sync(kWholeWarp, total, distance);
    if (threadIdx.x % kWarpSize >= distance) total = Op::Combine(earlier, total);
  }
  return total;
}

template <class Op>
__global__ void __launch_bounds__(kRunsPerTile) ScanTiles(Batch batch) {
  using Item = typename Op::Item;
  using Total = typename Op::Total;
  constexpr uint64_t kRunItems = kRunBytes / sizeof(Item);
  constexpr uint64_t kTileItems = kTileBytes / sizeof(Item);
  __shared__ Chunk<Item> memory[kTileBytes / kChunkBytes];
  __shared__ Total group_totals[kGroupsPerTile];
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
  Group<Op> group(memory + warp * kChunksPerGroup, runs - warp * kRunsPerGroup);
  group.Load(batch.At<const Chunk<Item>>(piece.input + sizeof(InputHeader)) + first_chunk);
  const Total through_run = ScanWarp<Op>(group.RunTotal());
  const Total before_run = __shfl_up_sync(kWholeWarp, through_run, 1);
  if (lane == kWarpSize - 1) group_totals[warp] = through_run;
  __syncthreads();  // publishes the group totals
  Total tile_total = Identity<Op>();
  Total in_tile = tile_total;
#pragma unroll
  for (int i = 0; i < kGroupsPerTile; ++i) {
    if (i == warp) in_tile = tile_total;
    tile_total = Op::Combine(tile_total, group_totals[i]);
  }
  if (lane > 0) in_tile = Op::Combine(in_tile, before_run);

  // Exchange totals with the other tiles.
  OutputHeader& result = *batch.At<OutputHeader>(piece.output);
  if (warp == 0) {
    TileState* const states = batch.At<TileState>(piece.scratch + kTicketBytes);
    if (tile > 0 && lane == 0) Publish(&states[tile], Stage::kTotal, ToBits(tile_total));
    const Total prefix = tile == 0 ? FromBits<Total>(header.carry) : LookBack<Op>(states, tile);
    if (lane == 0) {
      const uint64_t through_tile = ToBits(Op::Combine(prefix, tile_total));
      Publish(&states[tile], Stage::kPrefix, through_tile);
      tile_prefix = prefix;
      if (items_left / kTileItems == 1) result.carry = through_tile;
    }
  }
  __syncthreads();  // publishes the tile's prefix

  // Scan and store.
  const int overflow = group.ScanRun(Op::Combine(tile_prefix, in_tile));
  group.Store(batch.At<Chunk<Item>>(piece.output + sizeof(OutputHeader)) + first_chunk);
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
