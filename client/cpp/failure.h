// What a failed call means. The Python client's retry.py reads failures in the same way.
#pragma once

#include <cstdint>
#include <string>

#include "absl/status/status.h"

namespace warpcalc::client {

enum class Cause : char {
  kFinal,       // another try would fail alike
  kBusy,        // the server refused the call for now
  kUnreached,   // no server got the call
  kLost,        // the connection ended with the call open
  kDeviceLost,  // the device failed while it ran the call, which may be why
};

struct FailedCall {
  absl::StatusCode code;
  std::string message;
  std::string trailer;  // grpc-status-details-bin
  std::string address;
  std::string id;
};

// The error for the user. It is UNAVAILABLE unless its cause is final.
absl::Status ErrorOf(const FailedCall& call);
Cause CauseOf(const absl::Status& error);

// The same facts under another code, with `preface` before the message.
absl::Status Restate(const absl::Status& error, absl::StatusCode code, const std::string& preface);

// A scan's overflow, restated at the place that the caller knows the item by. The server knows only
// the order in which one stream sent its items.
absl::Status OverflowAt(const absl::Status& overflow, uint64_t index, bool counts_back);

}  // namespace warpcalc::client
