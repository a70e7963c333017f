#include "client/cli/io/output.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>

#include "client/cli/process/signals.h"
#include "client/cli/text/errors.h"
#include "client/cli/text/words.h"

namespace warpcalc::cli {
namespace {

absl::Status Failure() {
  return absl::DataLossError(std::string("cannot write the results: ") + std::strerror(errno));
}

}  // namespace

absl::Status Output::Open(const std::string& path, std::optional<Format> format) {
  name_ = path;
  if (!path.empty() && path != "-") {
    const std::scoped_lock lock(mutex_);
    if (abandoned_) return absl::CancelledError("interrupted");
    std::error_code error;
    const std::filesystem::file_status status = std::filesystem::status(path, error);
    // A device or a pipe cannot be replaced, and a link's target is replaced in its stead.
    path_ =
        is_regular_file(status) ? std::filesystem::canonical(path) : std::filesystem::path(path);
    if (is_regular_file(status) || !exists(status))
      draft_ = absl::StrFormat("%s.%d.part", path_.string(), getpid());
    const int mode = is_regular_file(status) ? 0600 : 0666;
    if (!draft_.empty())
      descriptor_ =
          open(draft_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, mode);
    if (descriptor_ >= 0 && is_regular_file(status))
      std::filesystem::permissions(draft_, status.permissions(), error);
  }
  // Opening a pipe waits for its reader, so it must not hold the lock.
  if (!path_.empty() && draft_.empty()) descriptor_ = open(path.c_str(), O_WRONLY | O_CLOEXEC);
  if (descriptor_ < 0) return Invalid("%s: %s", path, std::strerror(errno));
  is_terminal_ = isatty(descriptor_) != 0;
  format_ = format.value_or(is_terminal_ ? Format::kTable : Format::kCsv);
  return absl::OkStatus();
}

absl::Status Output::Write(std::string_view bytes) {
  const std::unique_lock paused = is_terminal_ ? console_.Pause() : std::unique_lock<std::mutex>();
  std::string shown;
  if (is_terminal_) bytes = shown = Printable(bytes, "\n\t");
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor_, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(written);
    } else if (errno == EPIPE) {
      console_.Abandon();
      DieBy(SIGPIPE);
    } else if (errno == EAGAIN) {
      pollfd writable{.fd = descriptor_, .events = POLLOUT};
      poll(&writable, 1, -1);
    } else if (errno != EINTR) {
      return Failure();
    }
  }
  return absl::OkStatus();
}

absl::Status Output::Rewind() {
  return lseek(descriptor_, 0, SEEK_SET) == 0 ? absl::OkStatus() : Failure();
}

absl::Status Output::Commit() {
  const std::scoped_lock lock(mutex_);
  if (draft_.empty()) return absl::OkStatus();
  if (close(descriptor_) != 0 || rename(draft_.c_str(), path_.c_str()) != 0) return Failure();
  return absl::OkStatus();
}

void Output::Abandon() {
  const std::scoped_lock lock(mutex_);
  abandoned_ = true;
  if (!draft_.empty()) unlink(draft_.c_str());
}

}  // namespace warpcalc::cli
