#include "client/cli/spool.h"

#include <unistd.h>

#include <cstring>

namespace warpcalc::cli {
namespace {

std::string Folder() {
  const char* const folder = std::getenv("TMPDIR");
  return folder != nullptr && *folder != '\0' ? folder : "/tmp";
}

absl::Status Failure() {
  return absl::DataLossError("cannot use a temporary file in " + Folder() + " (" +
                             std::strerror(errno) + "); TMPDIR names another folder");
}

}  // namespace

// Each string is followed by its length.
absl::Status Spool::Push(const std::string& bytes) {
  if (file_ == nullptr) {
    std::string path = Folder() + "/warpcalc-XXXXXX";
    const int descriptor = mkstemp(path.data());
    if (descriptor < 0) return Failure();
    unlink(path.c_str());
    file_.reset(fdopen(descriptor, "w+b"));
  }
  const auto length = static_cast<off_t>(bytes.size());
  if (file_ == nullptr || fseeko(file_.get(), size_, SEEK_SET) != 0 ||
      std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size() ||
      std::fwrite(&length, sizeof length, 1, file_.get()) != 1) {
    return Failure();
  }
  size_ += length + off_t{sizeof length};
  return absl::OkStatus();
}

absl::StatusOr<bool> Spool::Pop(std::string& bytes) {
  if (size_ == 0) return false;
  const auto read = [&](void* to, off_t length) {
    return fseeko(file_.get(), size_ -= length, SEEK_SET) == 0 &&
           std::fread(to, 1, length, file_.get()) == static_cast<size_t>(length);
  };
  off_t length = 0;
  if (!read(&length, sizeof length)) return Failure();
  bytes.resize(length);
  if (!read(bytes.data(), length)) return Failure();
  return true;
}

}  // namespace warpcalc::cli
