#include "server/net/socket.h"

#include <netdb.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <memory>
#include <set>
#include <thread>

#include "absl/strings/strip.h"

namespace warpcalc::server {
namespace {

in_port_t& PortOf(sockaddr& address) {
  return address.sa_family == AF_INET6 ? reinterpret_cast<sockaddr_in6&>(address).sin6_port
                                       : reinterpret_cast<sockaddr_in&>(address).sin_port;
}

// Returns errno, or 0 with the port that was taken in `address`.
int Bind(const Socket& socket, addrinfo& address) {
  if (socket.get() < 0) return errno;
  socket.Set(SOL_SOCKET, SO_REUSEADDR, 1);
  if (address.ai_family == AF_INET6) socket.Set(IPPROTO_IPV6, IPV6_V6ONLY, 1);
  const bool listening = bind(socket.get(), address.ai_addr, address.ai_addrlen) == 0 &&
                         listen(socket.get(), INT_MAX) == 0 &&
                         getsockname(socket.get(), address.ai_addr, &address.ai_addrlen) == 0;
  return listening ? 0 : errno;
}

}  // namespace

Socket::~Socket() {
  if (descriptor_ >= 0) close(descriptor_);
}

void Socket::Set(int level, int option, int value) const {
  setsockopt(descriptor_, level, option, &value, sizeof value);
}

std::string Socket::Peer() const {
  sockaddr_storage storage{};
  auto* const address = reinterpret_cast<sockaddr*>(&storage);
  socklen_t size = sizeof storage;
  std::array<char, NI_MAXHOST> host{};
  if (getpeername(descriptor_, address, &size) != 0) return "";
  if (address->sa_family == AF_UNIX) return "unix";
  getnameinfo(address, size, host.data(), host.size(), nullptr, 0, NI_NUMERICHOST);
  return host.data();
}

absl::StatusOr<Listener> Listener::Open(const std::string& flag, const Address& address) {
  const auto failure = [&](const std::string& why) {
    return absl::UnavailableError(flag + ": cannot listen on " + address.ToString() + "; " + why);
  };
  Listener listener;
  if (address.is_unix()) {
    const Socket& socket = listener.sockets_.emplace_back(
        ::socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    if (socket.get() < 0) return failure(std::strerror(errno));
    auto file = SocketFile::Listen(socket.get(), address.path, address.mode);
    if (!file.ok()) return failure(std::string(file.status().message()));
    listener.file_ = *std::move(file);
    return listener;
  }

  const std::string host(absl::StripSuffix(absl::StripPrefix(address.host, "["), "]"));
  const addrinfo wanted{.ai_flags = AI_PASSIVE, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(host == "::" ? nullptr : host.c_str(), "0", &wanted, &found))
    return failure(gai_strerror(error));
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, freeaddrinfo);

  listener.port_ = address.port;
  std::set<std::string> seen;
  for (addrinfo* each = found; each != nullptr; each = each->ai_next) {
    if (!seen.emplace(reinterpret_cast<char*>(each->ai_addr), each->ai_addrlen).second) continue;
    PortOf(*each->ai_addr) = htons(listener.port_);
    Socket socket(::socket(each->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    const int error = Bind(socket, *each);
    if (error == EAFNOSUPPORT || error == EADDRNOTAVAIL) continue;  // as on a host without IPv6
    if (error != 0)
      return failure(error == EADDRINUSE ? "is the port taken?" : std::strerror(error));
    listener.port_ = ntohs(PortOf(*each->ai_addr));
    listener.sockets_.push_back(std::move(socket));
  }
  if (listener.sockets_.empty()) return failure("this host has no such address");
  return listener;
}

std::vector<pollfd> Listener::Polls() const {
  std::vector<pollfd> polls;
  polls.reserve(sockets_.size());
  for (const Socket& socket : sockets_) polls.push_back({.fd = socket.get(), .events = POLLIN});
  return polls;
}

std::optional<Socket> Listener::Accept(const pollfd& polled) {
  if (polled.revents == 0) return std::nullopt;
  const int accepted = accept4(polled.fd, nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC);
  if (accepted >= 0) return Socket(accepted);
  // With no descriptor to spare the connection stays waiting, and the caller would spin.
  if (errno != EAGAIN) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  return std::nullopt;
}

void Listener::Stop() const {
  // First, since a successor may replace the file as soon as connections are refused.
  if (file_ != nullptr) file_->Remove();
  for (const Socket& socket : sockets_) shutdown(socket.get(), SHUT_RDWR);
}

}  // namespace warpcalc::server
