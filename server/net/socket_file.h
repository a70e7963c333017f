// The file that names a Unix socket.
#pragma once

#include <sys/stat.h>

#include <memory>
#include <string>

#include "absl/status/statusor.h"

namespace warpcalc::server {

class SocketFile {
 public:
  // Makes `socket` listen at `path`. Nobody whom `mode` excludes can connect at any moment,
  // whatever the umask. A socket that a dead server left there is replaced, and anything else is an
  // error.
  static absl::StatusOr<std::unique_ptr<SocketFile>> Listen(int socket, const std::string& path,
                                                            mode_t mode);

  SocketFile(std::string path, const struct stat& facts)
      : path_(std::move(path)), device_(facts.st_dev), inode_(facts.st_ino) {}
  SocketFile(const SocketFile&) = delete;
  SocketFile& operator=(const SocketFile&) = delete;
  // Comes before the socket is closed, after which another file may get its inode.
  ~SocketFile() { Remove(); }

  // Does nothing if another file has taken its place. On any thread.
  void Remove() const;

 private:
  std::string path_;
  dev_t device_;
  ino_t inode_;
};

}  // namespace warpcalc::server
