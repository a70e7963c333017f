// The limit on connections. gRPC has one too, but tells nobody when it is reached, so the server
// accepts connections itself and hands them over.
#pragma once

#include <sys/types.h>

#include <functional>
#include <map>
#include <mutex>
#include <thread>

#include "server/net/socket.h"
#include "server/observe/log.h"
#include "server/observe/metrics.h"

namespace warpcalc::server {

// Thread-safe.
class Connections {
 public:
  // Takes a descriptor, and closes it when the connection ends.
  using Taker = std::function<void(int listening, int connected)>;

  explicit Connections(uint64_t limit) : limit_(limit) {}

  // Accepts connections until the thread is stopped. Those past the limit are closed and logged.
  std::jthread Accept(Listener listener, Taker take);
  ConnectionCounts counts();

 private:
  bool Admit(const Socket& socket);
  void ForgetClosed();  // under the mutex

  const uint64_t limit_;
  LogLimit log_limit_;

  std::mutex mutex_;  // guards the members below
  // A descriptor that the taker has closed is free, or has been reused for another inode.
  std::map<int, ino_t> inodes_;
  uint64_t refused_ = 0;
};

}  // namespace warpcalc::server
