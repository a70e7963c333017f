#include "server/net/socket_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <climits>
#include <cstring>
#include <filesystem>
#include <thread>

#include "absl/cleanup/cleanup.h"

namespace warpcalc::server {
namespace {

absl::Status LastError() { return absl::UnavailableError(std::strerror(errno)); }

// A socket that is bound but not yet listening looks stale, so servers that start together take
// turns. Anyone who can read the folder can hold its lock, so the wait is bounded. Returns a
// descriptor to close, or -1.
int LockFolderOf(const std::string& path) {
  constexpr int kMostMilliseconds = 1000;
  const std::filesystem::path name = std::filesystem::path(path).replace_filename(".");
  const int folder = open(name.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  for (int waited = 0; folder >= 0 && waited < kMostMilliseconds; ++waited) {
    if (flock(folder, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) break;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return folder;
}

absl::Status RemoveIfStale(const sockaddr_un& address) {
  struct stat facts{};
  if (lstat(address.sun_path, &facts) != 0) return errno == ENOENT ? absl::OkStatus() : LastError();
  if (!S_ISSOCK(facts.st_mode))
    return absl::UnavailableError("a file that is not a socket is there");
  const int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  if (probe < 0) return LastError();
  const absl::Cleanup close_probe = [probe] { close(probe); };
  if (connect(probe, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 ||
      errno == EAGAIN || errno == EPROTOTYPE)
    return absl::UnavailableError("another program is listening there");
  return errno == ECONNREFUSED && unlink(address.sun_path) == 0 ? absl::OkStatus() : LastError();
}

}  // namespace

absl::StatusOr<std::unique_ptr<SocketFile>> SocketFile::Listen(int socket, const std::string& path,
                                                               mode_t mode) {
  sockaddr_un address{.sun_family = AF_UNIX};
  if (path.size() >= sizeof address.sun_path) return absl::UnavailableError("the path is too long");
  path.copy(address.sun_path, path.size());
  const absl::Cleanup unlock = [folder = LockFolderOf(path)] {
    if (folder >= 0) close(folder);
  };
  if (absl::Status cleared = RemoveIfStale(address); !cleared.ok()) return cleared;

  // The file is born with the descriptor's mode, less the umask.
  if (fchmod(socket, mode) != 0 ||
      bind(socket, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
    return LastError();
  // By descriptor, so that a link which someone puts in its place is never followed.
  const int held = open(path.c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC);
  if (held < 0) return LastError();
  const absl::Cleanup close_held = [held] { close(held); };
  struct stat facts{};
  if (fstat(held, &facts) != 0) return LastError();
  if (!S_ISSOCK(facts.st_mode)) return absl::UnavailableError("another file took its place");
  auto file = std::make_unique<SocketFile>(path, facts);
  if ((facts.st_mode & ACCESSPERMS) != mode &&
      chmod(("/proc/self/fd/" + std::to_string(held)).c_str(), mode) != 0)
    return LastError();
  // Until now every connection has been refused.
  if (listen(socket, INT_MAX) != 0) return LastError();
  return file;
}

void SocketFile::Remove() const {
  struct stat facts{};
  if (lstat(path_.c_str(), &facts) == 0 && S_ISSOCK(facts.st_mode) && facts.st_dev == device_ &&
      facts.st_ino == inode_)
    unlink(path_.c_str());
}

}  // namespace warpcalc::server
