// Sockets that listen and accept, for both of the server's ports.
#pragma once

#include <poll.h>

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "server/config/config.h"
#include "server/net/socket_file.h"

namespace warpcalc::server {

// Owns a descriptor that never blocks.
class Socket {
 public:
  explicit Socket(int descriptor) : descriptor_(descriptor) {}
  Socket(Socket&& other) noexcept : descriptor_(other.Release()) {}
  Socket& operator=(Socket&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  ~Socket();

  int get() const { return descriptor_; }
  int Release() { return std::exchange(descriptor_, -1); }
  void Set(int level, int option, int value) const;
  // The IP address of the other end, "unix", or nothing if that end has gone.
  std::string Peer() const;

 private:
  int descriptor_;
};

// One port, on every address that a host's name has. [::] stands for IPv4's addresses too. Or one
// Unix socket, whose file lasts until the listener is stopped or destroyed.
class Listener {
 public:
  // An error starts with `flag`.
  static absl::StatusOr<Listener> Open(const std::string& flag, const Address& address);

  int port() const { return port_; }
  // For poll(), which then tells on which of them a connection is waiting.
  std::vector<pollfd> Polls() const;
  static std::optional<Socket> Accept(const pollfd& polled);
  // Refuses further connections, and wakes poll(). On any thread.
  void Stop() const;

 private:
  std::vector<Socket> sockets_;
  std::unique_ptr<SocketFile> file_;  // after the sockets, so that it goes first
  int port_ = 0;
};

}  // namespace warpcalc::server
