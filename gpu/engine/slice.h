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
  };

  void Add(const Member& member);

  // Fills the bytes to upload: the piece table and each member's input.
  void Stage(std::byte* staging) const;
  // Hands each member its part of the downloaded outputs.
  void Collect(const std::byte* staging) const;
  // The current step, as the kernel sees it.
  Batch AsBatch() const;

  const Kernel& kernel() const { return *members.front().shape.kernel; }
  bool is_first_step() const { return first_round == 0; }
  bool is_last_step() const { return end_round == rounds; }

  std::vector<Member> members;
  Layout layout;
  uint32_t rounds = 1;
  uint32_t first_round = 0;  // the current step runs rounds [first_round, end_round)
  uint32_t end_round = 0;
  bool running = false;      // a worker has it, and nobody else may change it
  Lease<DevicePool> memory;  // taken by the worker of the first step
};

}  // namespace warpcalc
