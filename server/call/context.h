// What a call works with.
#pragma once

#include "gpu/engine/engine.h"
#include "server/call/codec.h"
#include "server/call/read_turns.h"
#include "server/call/strand.h"
#include "server/memory/admission.h"

namespace warpcalc::server {

// The wire. At most one read and one write are open at a time, and nothing follows Finish.
class Transport {
 public:
  virtual ~Transport() = default;

  // Reads a message, then calls Call::OnRead.
  virtual void Read() = 0;
  // Sends the part's reply, then calls Call::OnWritten. The part lives until then.
  virtual void Write(Part& part) = 0;
  // Makes the open read and write fail.
  virtual void Abort() = 0;
  virtual void Finish(const absl::Status& status) = 0;
};

// What all calls share. It outlives them.
struct Backend {
  Engine& engine;
  Admission& admission;
  HostPool& host_pool;
  ReadTurns& read_turns;
};

// What one call's reader, computer and writer share.
struct CallContext {
  Backend backend;
  Transport& transport;
  Strand& strand;
  ClientId client;
  double deadline;
};

}  // namespace warpcalc::server
