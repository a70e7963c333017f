#include "server/memory/admission.h"

#include "gpu/core/error.h"

namespace warpcalc::server {
namespace {

// Dozens of slices: long enough for the queue to have moved.
constexpr uint64_t kRetryDelayMs = 100;

constexpr uint64_t kSmallBytes = 64 * kKiB;

bool HasRoom(uint64_t more, uint64_t own, uint64_t total, uint64_t limit) {
  const bool holds_little = own + more <= limit / 32;
  return more == 0 || total + more <= (holds_little ? limit : limit - limit / 8);
}

}  // namespace

absl::StatusOr<Admission::Ticket> Admission::Admit(ClientId client, uint64_t bytes, uint64_t held) {
  WARPCALC_RETURN_IF_ERROR(Take(client, {1, bytes}, held));
  return Ticket(*this, client, {1, bytes});
}

absl::StatusOr<Admission::Ticket> Admission::Reserve(ClientId client, uint64_t bytes,
                                                     uint64_t held) {
  WARPCALC_RETURN_IF_ERROR(Take(client, {0, bytes}, held));
  return Ticket(*this, client, {0, bytes});
}

Admission::Ticket Admission::Charge(ClientId client, uint64_t bytes) {
  const std::scoped_lock lock(mutex_);
  Add(client, {0, bytes});
  return Ticket(*this, client, {0, bytes});
}

absl::Status Admission::Extend(Ticket& ticket, uint64_t bytes, uint64_t held) {
  WARPCALC_RETURN_IF_ERROR(Take(ticket.client(), {0, bytes}, ticket.bytes() + held));
  ticket.amount_.bytes += bytes;
  return absl::OkStatus();
}

absl::Status Admission::CheckFits(uint64_t bytes) const {
  if (bytes <= max_bytes()) return absl::OkStatus();
  return NeverFits("host_memory", bytes, max_bytes(), "bytes",
                   "send smaller messages or raise --host-memory");
}

Admission::Bytes Admission::bytes() const {
  const std::scoped_lock lock(mutex_);
  return {total_.bytes, limit_.bytes, refusals_};
}

absl::Status Admission::Take(ClientId client, const Amount& amount, uint64_t held) {
  WARPCALC_RETURN_IF_ERROR(CheckFits(AddSizes(amount.bytes, held)));
  const std::scoped_lock lock(mutex_);
  const auto found = held_.find(client);
  const Amount own = found == held_.end() ? Amount{} : found->second;
  if (!HasRoom(amount.places, own.places, total_.places, limit_.places))
    return AtLimit(name_, limit_.places, kRetryDelayMs);
  const bool holds_half = amount.bytes > kSmallBytes && own.bytes > held + limit_.bytes / 2;
  if (holds_half || !HasRoom(amount.bytes, own.bytes, total_.bytes, limit_.bytes)) {
    refusals_ += holds_half ? 0 : 1;
    return AtLimit("host_memory", limit_.bytes, kRetryDelayMs);
  }
  Add(client, amount);
  return absl::OkStatus();
}

void Admission::Add(ClientId client, const Amount& amount) {
  for (Amount* sum : {&total_, &held_[client]})
    *sum = {sum->places + amount.places, sum->bytes + amount.bytes};
}

void Admission::Release(ClientId client, const Amount& amount) {
  const std::scoped_lock lock(mutex_);
  Amount& own = held_[client];
  for (Amount* sum : {&total_, &own})
    *sum = {sum->places - amount.places, sum->bytes - amount.bytes};
  if (own.places == 0 && own.bytes == 0) held_.erase(client);
}

Admission::Ticket::~Ticket() {
  if (admission_ != nullptr) admission_->Release(client_, amount_);
}

void Admission::Ticket::Swap(Ticket& other) noexcept {
  std::swap(admission_, other.admission_);
  std::swap(client_, other.client_);
  std::swap(amount_, other.amount_);
}

}  // namespace warpcalc::server
