// The log's line for a call.
#pragma once

#include <array>
#include <string>

#include "absl/status/status.h"
#include "server/call/call_times.h"
#include "server/config/config.h"
#include "server/observe/log.h"

namespace warpcalc::server {

struct CallReport {
  std::string id;
  std::string client;  // a token's or a certificate's name, or else empty
  std::string peer;
  const char* workload = "";
  uint64_t request_bytes = 0;
  uint64_t reply_bytes = 0;
  absl::Status status;
  CallTimes times;
};

// Whether the server turned the call away, at a limit or for want of a token.
inline bool IsRefusal(const absl::Status& status) {
  return absl::IsUnavailable(status) || absl::IsResourceExhausted(status) ||
         absl::IsUnauthenticated(status);
}

// Logs failed and slow calls at a limited rate, or with --access-log every call. Thread-safe.
class CallLog {
 public:
  explicit CallLog(const Config& config)
      : logs_all_(config.access_log), slow_seconds_(config.slow_call_seconds) {}

  void Add(const CallReport& call);

 private:
  const bool logs_all_;
  const double slow_seconds_;
  // One for each status code, so that a flood of refusals hides no rarer failure and no slow call.
  std::array<LogLimit, static_cast<size_t>(absl::StatusCode::kUnauthenticated) + 1> limits_;
};

}  // namespace warpcalc::server
