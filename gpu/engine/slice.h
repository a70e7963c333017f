// The unit of execution: ranges from jobs that share a kernel, in one allocation and one launch.
#pragma once

#include <vector>

#include "gpu/device/device_pool.h"
#include "gpu/engine/layout.h"
#include "gpu/engine/task.h"

namespace warpcalc {

struct Slice {
  struct Member {
    TaskId task = 0;
    Job* job = nullptr;  // null once the task has ended while the slice was between steps
    JobShape shape;
    Range range;
    ClientId client = 0;
  };

  void Add(const Member& member);

  // Moves on to the next step. It runs at most `most_rounds`, and none until all input is there.
  void Advance(uint32_t most_rounds);

  // Fills the bytes that this step uploads, of the piece table and the members' inputs.
  void Stage(std::byte* staging) const;
  // Hands each member its share of the bytes that this step has downloaded.
  void Collect(const std::byte* staging) const;
  // The current step, as a kernel that works in `place` sees it.
  Batch AsBatch(std::byte* place) const;
  // The bytes of a chain's buffer that take the output, if the job keeps it there.
  Range KeptOutput() const;

  const Kernel& kernel() const { return *members.front().shape.kernel; }
  bool is_first_step() const { return upload.first == 0; }
  bool is_last_step() const {
    return end_round == rounds && download.end() == layout.output_bytes();
  }
  bool computes() const { return first_round < end_round; }
  bool is_chained() const { return buffer.kept > 0; }
  uint64_t device_bytes() const { return is_chained() ? buffer.total() : layout.device_bytes(); }
  // What it has of the resident share, unless its task's buffer has paid for it.
  uint64_t resident_bytes() const {
    return members.front().shape.Is<Resident>() && !is_chained() ? layout.device_bytes() : 0;
  }

  std::vector<Member> members;
  Layout layout;
  BufferSize buffer;  // of a chain, whose slices have one member
  uint32_t rounds = 1;
  uint64_t window_bytes = kTooLarge;  // the most copied in a step; less only for one divisible unit
  // The current step: bytes of the table and inputs, rounds [first_round, end_round), and bytes of
  // the outputs.
  Range upload;
  uint32_t first_round = 0;
  uint32_t end_round = 0;
  Range download;
  bool brief = false;        // its step is worth putting ahead of those that are on the device
  bool in_staging = false;   // so small that its kernel works in the staging block, with no copy
  bool running = false;      // a worker has it, and nobody else may change it
  bool hands_on = false;     // a later slice of its chain will take over its memory
  Lease<DevicePool> memory;  // handed on, or else taken by the worker of the first step
};

}  // namespace warpcalc
