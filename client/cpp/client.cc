// Each workload's methods are in its own file, under workloads/.
#include "warpcalc/client.h"

#include "client/cpp/calls.h"

namespace warpcalc::client {

Client::Client(const Options& options)
    : servers_(std::make_shared<Servers>(options)), timeout_seconds_(options.timeout_seconds) {}

Client Client::WithTimeout(double seconds) const {
  Client copy = *this;
  copy.timeout_seconds_ = seconds;
  return copy;
}

Client Client::WithStop(std::stop_token stop) const {
  Client copy = *this;
  copy.stop_ = std::move(stop);
  return copy;
}

absl::StatusOr<v1::GetInfoResponse> Client::GetInfo() const {
  return CallUnary<v1::GetInfoResponse>(*this, "GetInfo", v1::GetInfoRequest());
}

}  // namespace warpcalc::client
