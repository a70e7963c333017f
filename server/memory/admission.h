#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>

#include "absl/status/statusor.h"
#include "gpu/engine/task.h"

namespace warpcalc::server {

// Bounds what the server holds for its clients: places, and the host memory that they take. The
// last eighth of each is kept for clients that hold little, so heavy ones cannot shut them out.
// Thread-safe.
class Admission {
 public:
  struct Amount {
    uint64_t places = 0;
    uint64_t bytes = 0;
  };

  // Holds its place and its bytes until destroyed, which must be before the Admission is.
  class Ticket {
   public:
    Ticket() = default;
    Ticket(Ticket&& other) noexcept { Swap(other); }
    Ticket& operator=(Ticket other) noexcept {
      Swap(other);
      return *this;
    }
    ~Ticket();

    ClientId client() const { return client_; }
    uint64_t bytes() const { return amount_.bytes; }

   private:
    friend Admission;
    Ticket(Admission& admission, ClientId client, const Amount& amount)
        : admission_(&admission), client_(client), amount_(amount) {}
    void Swap(Ticket& other) noexcept;

    Admission* admission_ = nullptr;
    ClientId client_ = 0;
    Amount amount_;
  };

  // `name` is that of the limit on places.
  Admission(std::string name, uint64_t max_places, uint64_t max_bytes)
      : name_(std::move(name)), limit_{max_places, max_bytes} {}

  // UNAVAILABLE with a retry delay when full; RESOURCE_EXHAUSTED when `bytes` can never fit beside
  // `held`, which the caller has under other tickets and cannot give up first. A client that holds
  // half of all bytes besides gets only small amounts, so replies that it never reads leave room.
  absl::StatusOr<Ticket> Admit(ClientId client, uint64_t bytes, uint64_t held = 0);
  // The same, with no place, for the bytes of a new message.
  absl::StatusOr<Ticket> Reserve(ClientId client, uint64_t bytes, uint64_t held = 0);
  // The same, for more bytes on a ticket.
  absl::Status Extend(Ticket& ticket, uint64_t bytes, uint64_t held = 0);
  // For bytes that are in memory already, under a ticket that is about to go.
  Ticket Charge(ClientId client, uint64_t bytes);
  absl::Status CheckFits(uint64_t bytes) const;

  struct Bytes {
    uint64_t in_use = 0;
    uint64_t limit = 0;
    uint64_t refusals = 0;  // so far, for want of room
  };
  Bytes bytes() const;
  // For one client.
  uint64_t max_bytes() const { return limit_.bytes - limit_.bytes / 8; }

 private:
  absl::Status Take(ClientId client, const Amount& amount, uint64_t held);
  void Add(ClientId client, const Amount& amount);  // under the mutex
  void Release(ClientId client, const Amount& amount);

  const std::string name_;
  const Amount limit_;

  mutable std::mutex mutex_;  // guards the members below
  Amount total_;
  uint64_t refusals_ = 0;
  std::map<ClientId, Amount> held_;
};

}  // namespace warpcalc::server
