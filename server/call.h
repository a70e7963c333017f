// The life of one RPC, unary or streaming, with no gRPC in it:
//
//   read -> reserve -> accept -> for each part: admit -> submit -> encode -> write -> ... -> finish
//
// Reading the next message, computing and writing the previous reply overlap. A client that stops
// reading stops the writes, which stops the parts, which stops the reads.
#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "gpu/engine/admission.h"
#include "gpu/engine/engine.h"
#include "server/call_times.h"
#include "server/codec.h"
#include "server/host_pool.h"
#include "server/read_turns.h"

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
  HostPool& slow_pool;  // for calls with slow parts, which would hold up the others
  ReadTurns& read_turns;
};

// The On... functions may be called from any thread, also from inside the transport's functions.
class Call : public std::enable_shared_from_this<Call> {
 public:
  // The transport must live until its Finish has been called.
  Call(const Backend& backend, std::unique_ptr<Codec> codec, Transport& transport, ClientId client,
       double deadline);

  void Start();
  // In place of Start, or of OnRead.
  void Refuse(const absl::Status& status);
  // `deliver` hands the message to the codec, and is dropped with it if the call takes no more.
  // Null at the end of the messages.
  void OnRead(std::function<void()> deliver);
  void OnWritten(bool sent);
  void OnCancelled();
  // Ends it now if it had a step on the lost device, since that step may never end.
  void OnDeviceLost();
  // From inside the transport's Finish.
  const CallTimes& times() const { return times_; }

  // For MemoryGuard, on any thread.
  ClientId client() const { return client_; }
  // Since when it has wanted a message that admission has not yet counted; infinity if it does not.
  double receiving_since() const { return receiving_since_; }
  // Ends it as busy, and gives up on a reply that the client is not reading.
  void Shed();
  // Ends it if its client has long left a reply unread, or a batch unfinished.
  void DropIfStalled();
  static absl::Status TooManyMessages();

 private:
  struct Stage {
    Admission::Ticket ticket;  // first, so that it is released after the memory it stands for
    std::shared_ptr<Admission::Ticket> message;
    std::unique_ptr<Part> part;
    std::optional<TaskId> task;  // while the engine has it
    absl::Status status;
    Usage usage;
    bool prepared = false;
    bool computed = false;
    bool encoded = false;
  };

  enum class Input : uint8_t { kIdle, kAwaitingTurn, kReading, kArrived, kEnded };

  // Events are applied by one thread at a time, which then advances the call as far as it can go.
  void Post(std::function<void()> event);
  void Drain();
  // With no events and `or_leave`, this thread stops draining.
  bool ApplyEvents(bool or_leave);

  bool HasTasks() const;
  CallTimes::Phase Awaited() const;

  // Each of these returns whether it did anything.
  bool Advance();
  bool Encode();
  bool Write();
  bool Continue();
  bool Prepare();
  bool Admit();
  bool Decode();
  bool Accept();
  bool FinishIfDone();

  void Read();
  void EndTurn();
  // Hands the engine a pass of the stage's jobs.
  void Launch(size_t index, absl::StatusOr<Jobs> jobs);

  // A stream that is still being answered slows down when the server is busy, instead of failing.
  void WaitOrStop(const absl::Status& refusal);
  // The call will end with `status` once the replies before the failure have been sent.
  void StopInput(const absl::Status& status);
  // The same, but the stages from `first` on will not be answered.
  void Abandon(size_t first, const absl::Status& status);

  Backend backend_;
  std::unique_ptr<Codec> codec_;  // until the call finishes
  Transport& transport_;
  ClientId client_;
  double deadline_;
  std::atomic<double> receiving_since_ = std::numeric_limits<double>::infinity();

  std::mutex mutex_;  // guards events_ and draining_
  std::vector<std::function<void()>> events_;
  bool draining_ = false;

  // The rest belongs to the thread that is draining.
  Input input_ = Input::kIdle;
  bool takes_turns_ = true;  // its next message is the first, or follows a large one
  std::shared_ptr<Admission::Ticket> message_;  // the accepted one's
  bool decoding_ = false;                       // the accepted message may have more parts
  std::unique_ptr<Part> next_;                  // decoded and not yet admitted
  bool waiting_for_room_ = false;
  std::deque<Stage> stages_;  // admitted and not yet sent, oldest first
  size_t wanted_ = 0;         // how many of them, from the front, will be answered
  bool launched_ = false;     // the engine has taken a task
  bool writing_ = false;
  bool heavy_ = false;  // too much work for a borrowed thread
  bool slow_ = false;   // it has had a slow part
  absl::Status status_;
  absl::Status lost_;  // if the device was lost while it ran this call; comes before status_
  CallTimes times_;
  double write_began_ = 0;
  bool finished_ = false;
};

}  // namespace warpcalc::server
