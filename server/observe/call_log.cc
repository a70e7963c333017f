#include "server/observe/call_log.h"

namespace warpcalc::server {
namespace {

constexpr size_t kLongestError = 256;

LogFields Describe(const CallReport& call) {
  const CallTimes& times = call.times;
  const auto text = [](auto number) { return std::to_string(number); };
  LogFields fields = {
      {"id", call.id},
      {"client", call.client},
      {"peer", call.peer},
      {"workload", call.workload},
      {"code", absl::StatusCodeToString(call.status.code())},
      {"request_bytes", text(call.request_bytes)},
      {"reply_bytes", text(call.reply_bytes)},
      {"seconds", text(times.total_seconds())},
      {"receive_seconds", text(times.seconds(CallTimes::kReceiving))},
      {"host_seconds", text(times.seconds(CallTimes::kOnHost))},
      {"queue_seconds", text(times.seconds(CallTimes::kInEngine) - times.kernel_seconds())},
      {"kernel_seconds", text(times.kernel_seconds())},
      {"send_seconds", text(times.seconds(CallTimes::kSending))}};
  if (!call.status.ok())
    fields.push_back({"error", std::string(call.status.message().substr(0, kLongestError))});
  return fields;
}

}  // namespace

void CallLog::Add(const CallReport& call) {
  if (call.status.ok() && call.times.total_seconds() < slow_seconds_) {
    if (logs_all_) Log(LogLevel::kInfo, "answered a call", Describe(call));
    return;
  }
  const char* const event = call.status.ok()         ? "a call was slow"
                            : IsRefusal(call.status) ? "refused a call"
                                                     : "a call failed";
  if (logs_all_) return Log(LogLevel::kWarning, event, Describe(call));
  limits_.at(static_cast<size_t>(call.status.code())).Log(LogLevel::kWarning, event, [&] {
    return Describe(call);
  });
}

}  // namespace warpcalc::server
