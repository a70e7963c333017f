// The client's connections, and single calls on them. Only servers.cc includes gRPC.
#pragma once

#include <atomic>
#include <chrono>
#include <vector>

#include "warpcalc/client.h"

namespace warpcalc::client {

using Clock = std::chrono::system_clock;  // as gRPC's deadlines are

struct Route {
  size_t lane = 0;  // any number; neighbours lead to different servers
  Clock::time_point deadline = Clock::time_point::max();
  std::stop_token stop;
};

// One thread may write while another reads.
template <class In, class Out>
class Stream {
 public:
  virtual ~Stream() = default;

  // These return false once the call is over.
  virtual bool Write(const In& message) = 0;
  virtual bool Read(Out& message) = 0;
  virtual void EndWrites() = 0;
  // Comes last, once Read has returned false.
  virtual absl::Status Finish() = 0;
};

// Thread-safe. Failed calls give the errors of failure.h.
class Servers {
 public:
  explicit Servers(const Options& options);
  ~Servers();

  // Why the options cannot be used. No call may be made unless this is OK.
  const absl::Status& status() const { return status_; }
  const Options& options() const { return options_; }
  size_t count() const { return addresses_.size(); }
  bool was_reached() const { return reached_; }
  // For work that takes turns among the servers.
  size_t NextServer() { return turn_++ % count(); }

  template <class Request, class Response>
  absl::Status Call(const Route& route, const Request& request, Response& response);
  template <class In, class Out>
  std::unique_ptr<Stream<In, Out>> Open(const Route& route);

 private:
  struct Connection;
  class Context;
  template <class In, class Out>
  class OpenStream;

  Options options_;
  absl::Status status_;
  std::vector<std::string> addresses_;
  std::vector<std::unique_ptr<Connection>> connections_;
  std::atomic<bool> reached_ = false;
  std::atomic<size_t> turn_ = 0;
};

}  // namespace warpcalc::client
