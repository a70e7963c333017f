#pragma once

#include <sys/types.h>

#include <deque>
#include <mutex>
#include <string>

#include "absl/status/statusor.h"

namespace warpcalc::cli {

// A line of blocks, of which 16 MiB wait in memory and the rest in an unnamed file under TMPDIR.
// Thread-safe, and it never waits for room.
class Spool {
 public:
  ~Spool();

  absl::Status Push(std::string bytes);
  // Each returns false if it is empty.
  absl::StatusOr<bool> PopOldest(std::string& bytes) { return Pop(/*oldest=*/true, bytes); }
  absl::StatusOr<bool> PopNewest(std::string& bytes) { return Pop(/*oldest=*/false, bytes); }

 private:
  struct Block {
    std::string bytes;
    size_t size;
    off_t offset = -1;  // if it is in the file
  };

  absl::StatusOr<bool> Pop(bool oldest, std::string& bytes);

  std::mutex mutex_;  // guards everything
  std::deque<Block> blocks_;
  size_t memory_bytes_ = 0;
  int file_ = -1;
  size_t blocks_in_file_ = 0;
  off_t file_end_ = 0;
};

}  // namespace warpcalc::cli
