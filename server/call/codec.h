// The seam between a call's life cycle and a workload's messages.
#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "gpu/engine/task.h"

namespace warpcalc::server {

// The work behind one reply.
class Part {
 public:
  virtual ~Part() = default;

  // An upper bound on the host memory it holds from Prepare until its reply has been sent.
  virtual uint64_t host_bytes() const = 0;
  // Does a little of any slow work that Prepare or Encode needs, and returns whether more is left.
  // It is called before each of them until none is, with other calls and cancellation in between.
  virtual bool WorkOnHost() { return false; }
  // Called once the part is admitted. The jobs live until the next call on the part.
  virtual absl::StatusOr<Jobs> Prepare() = 0;
  // Called each time the jobs have run, until it returns no more.
  virtual Jobs Continue() { return {}; }
  // Called once all jobs have run, for each part in order. Builds the reply.
  virtual absl::Status Encode(const Usage& usage) = 0;
  // If true once the reply has been sent, the part goes round again from Continue.
  virtual bool has_more_replies() const { return false; }
};

// Turns one call's messages into parts. Outlives them. Used by one thread at a time.
class Codec {
 public:
  virtual ~Codec() = default;

  // The size of the message that has just been read.
  virtual uint64_t message_bytes() const = 0;
  // An upper bound on the host memory that it holds from Accept until its last part is gone.
  virtual uint64_t MeasureMessage() = 0;
  // Checks that message and takes it, so that the next can be read.
  virtual absl::Status Accept() = 0;
  // The accepted message's next part, or null when it has no more. After UNAVAILABLE it may be
  // called again.
  virtual absl::StatusOr<std::unique_ptr<Part>> Next() = 0;
  // What it holds of earlier messages, under tickets of its own.
  virtual uint64_t held_bytes() const { return 0; }
  // Whether the messages may end here.
  virtual absl::Status CheckEnd() const { return absl::OkStatus(); }
  // Whether a part may be prepared only after the one before has been encoded.
  virtual bool is_ordered() const { return false; }
};

}  // namespace warpcalc::server
