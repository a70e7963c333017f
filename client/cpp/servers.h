// The client's connections, and single calls on them. Only servers.cc includes gRPC, and it
// names no workload.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <vector>

#include "warpcalc/client.h"

namespace warpcalc::client {

using Clock = std::chrono::system_clock;  // as gRPC's deadlines are
using Message = google::protobuf::MessageLite;

struct Route {
  size_t lane = 0;  // any number; neighbours lead to different servers
  Clock::time_point deadline = Clock::time_point::max();
  std::stop_token stop;
};

// One thread may write while another reads.
class Stream {
 public:
  virtual ~Stream() = default;

  // These return false once the call is over.
  virtual bool Write(const Message& message) = 0;
  virtual bool Read(Message& message) = 0;
  virtual void EndWrites() = 0;
  // For a method with one request. If the end of the writes came apart from it, the server could
  // finish first and reset the stream, and a proxy such as HAProxy would then drop the reply.
  virtual void WriteOnly(const Message& message) = 0;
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
  size_t lanes() const { return connections_.size(); }
  bool was_reached() const { return reached_; }
  // For work that takes turns among the servers.
  size_t NextServer() { return turn_++ % std::max<size_t>(count(), 1); }

  // `method` is the name of an RPC in service.proto, and the messages must be of its types.
  absl::Status Call(const Route& route, const char* method, const Message& request,
                    Message& response);
  std::unique_ptr<Stream> Open(const Route& route, const char* method);

 private:
  struct Connection;
  class Context;
  class OpenStream;

  Options options_;
  absl::Status status_;
  std::vector<std::string> addresses_;
  std::vector<std::unique_ptr<Connection>> connections_;
  std::atomic<bool> reached_ = false;
  std::atomic<size_t> turn_ = 0;
};

}  // namespace warpcalc::client
