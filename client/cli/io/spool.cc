#include "client/cli/io/spool.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <utility>

namespace warpcalc::cli {
namespace {

constexpr size_t kMemoryBytes = size_t{16} << 20;

std::string Folder() {
  const char* const folder = std::getenv("TMPDIR");
  return folder != nullptr && *folder != '\0' ? folder : "/tmp";
}

absl::Status Failure() {
  return absl::DataLossError("cannot use a temporary file in " + Folder() + " (" +
                             std::strerror(errno) + "); TMPDIR names another folder");
}

// `move` is pread or pwrite.
template <class Move>
bool MoveAll(Move move, int file, std::string& bytes, off_t offset) {
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t moved =
        move(file, &bytes[done], bytes.size() - done, offset + static_cast<off_t>(done));
    if (moved <= 0) return false;
    done += moved;
  }
  return true;
}

}  // namespace

Spool::~Spool() {
  if (file_ >= 0) close(file_);
}

absl::Status Spool::Push(std::string bytes) {
  const std::scoped_lock lock(mutex_);
  const size_t size = bytes.size();
  if (memory_bytes_ + size <= kMemoryBytes) {
    memory_bytes_ += size;
    blocks_.push_back({std::move(bytes), size});
    return absl::OkStatus();
  }
  if (file_ < 0) {
    std::string path = Folder() + "/warpcalc-XXXXXX";
    file_ = mkstemp(path.data());
    if (file_ < 0) return Failure();
    unlink(path.c_str());
  }
  if (!MoveAll(pwrite, file_, bytes, file_end_)) return Failure();
  blocks_.push_back({.size = size, .offset = file_end_});
  file_end_ += static_cast<off_t>(size);
  ++blocks_in_file_;
  return absl::OkStatus();
}

absl::StatusOr<bool> Spool::Pop(bool oldest, std::string& bytes) {
  const std::scoped_lock lock(mutex_);
  if (blocks_.empty()) return false;
  Block block = std::move(oldest ? blocks_.front() : blocks_.back());
  oldest ? blocks_.pop_front() : blocks_.pop_back();
  if (block.offset < 0) {
    memory_bytes_ -= block.size;
    bytes = std::move(block.bytes);
    return true;
  }
  bytes.resize(block.size);
  if (!MoveAll(pread, file_, bytes, block.offset)) return Failure();
  // Gives the disk back where the file system can, so that an endless stream does not fill it.
  fallocate(file_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, block.offset,
            static_cast<off_t>(block.size));
  if (--blocks_in_file_ == 0) file_end_ = 0;
  return true;
}

}  // namespace warpcalc::cli
