#include "server/rpc/connections.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/stat.h>

namespace warpcalc::server {
namespace {

// How long sent bytes may go unacknowledged, as gRPC has it on the sockets that it accepts.
constexpr int kSilenceMs = 20'000;

// 0 if the descriptor is closed.
ino_t InodeOf(int descriptor) {
  struct stat facts{};
  return fstat(descriptor, &facts) == 0 ? facts.st_ino : 0;
}

}  // namespace

std::jthread Connections::Accept(Listener listener, Taker take) {
  return std::jthread(
      [this, listener = std::move(listener), take = std::move(take)](const std::stop_token& stop) {
        const std::stop_callback wake(stop, [&] { listener.Stop(); });
        std::vector<pollfd> polls = listener.Polls();
        while (!stop.stop_requested()) {
          poll(polls.data(), polls.size(), -1);
          for (const pollfd& polled : polls) {
            std::optional<Socket> socket = Listener::Accept(polled);
            if (!socket || !Admit(*socket)) continue;
            socket->Set(IPPROTO_TCP, TCP_NODELAY, 1);  // a Unix socket has neither option
            socket->Set(IPPROTO_TCP, TCP_USER_TIMEOUT, kSilenceMs);
            take(polled.fd, socket->Release());
          }
        }
      });
}

ConnectionCounts Connections::counts() {
  const std::scoped_lock lock(mutex_);
  ForgetClosed();
  return {inodes_.size(), limit_, refused_};
}

bool Connections::Admit(const Socket& socket) {
  const std::scoped_lock lock(mutex_);
  if (inodes_.size() >= limit_) ForgetClosed();
  if (inodes_.size() < limit_) {
    inodes_[socket.get()] = InodeOf(socket.get());
    return true;
  }
  ++refused_;
  log_limit_.Log(LogLevel::kWarning, "refused a connection at the limit on connections", [&] {
    return LogFields{{"peer", socket.Peer()}, {"limit", std::to_string(limit_)}};
  });
  return false;
}

void Connections::ForgetClosed() {
  std::erase_if(inodes_, [](const auto& entry) { return InodeOf(entry.first) != entry.second; });
}

}  // namespace warpcalc::server
