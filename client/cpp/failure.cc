#include "client/cpp/failure.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/cord.h"
#include "absl/strings/match.h"
#include "warpcalc/client.h"

namespace warpcalc::client {
namespace {

using Code = absl::StatusCode;

// The keys of a status's payloads.
constexpr const char* kDetail = "type.googleapis.com/warpcalc.v1.ErrorDetail";
constexpr const char* kCause = "warpcalc/cause";
constexpr const char* kRequestId = "warpcalc/request_id";

constexpr int kRetryDelayMs = 100;

std::string Payload(const absl::Status& status, const char* key) {
  return std::string(status.GetPayload(key).value_or(absl::Cord()));
}

std::string IdSuffix(const std::string& id) { return " [request id " + id + "]"; }

bool Mentions(const FailedCall& call, std::initializer_list<const char*> phrases) {
  const std::string text = absl::AsciiStrToLower(call.message);
  return std::ranges::any_of(phrases,
                             [&](const char* one) { return absl::StrContains(text, one); });
}

// warpcalcd sends a detail with every error of its own.
std::optional<v1::ErrorDetail> DetailIn(const FailedCall& call) {
  v1::ErrorStatus trailer;
  v1::ErrorDetail detail;
  if (trailer.ParseFromString(call.trailer) && !trailer.details().empty() &&
      detail.ParseFromString(trailer.details(0).value()))
    return detail;
  return std::nullopt;
}

Cause Classify(const FailedCall& call, const std::optional<v1::ErrorDetail>& detail) {
  if (call.code == Code::kCancelled) return Cause::kLost;
  if (detail) {
    if (call.code != Code::kUnavailable) return Cause::kFinal;
    return detail->reason() == v1::ERROR_REASON_DEVICE_LOST ? Cause::kDeviceLost : Cause::kBusy;
  }
  // The rest come from gRPC or a proxy, which tell them apart only in words.
  if (call.code == Code::kResourceExhausted)
    return Mentions(call, {"larger than max"}) ? Cause::kFinal : Cause::kBusy;
  if (call.code == Code::kUnavailable) {
    return Mentions(call, {"failed to connect", "all backends failing", "resolv", "resolution",
                           "address list", "lame client", "status: 503"})
               ? Cause::kUnreached
               : Cause::kLost;
  }
  if (call.code == Code::kDeadlineExceeded) return Cause::kFinal;
  return Mentions(call, {"stream removed", "rst_stream"}) ? Cause::kLost : Cause::kFinal;
}

}  // namespace

absl::Status ErrorOf(const FailedCall& call) {
  std::optional<v1::ErrorDetail> detail = DetailIn(call);
  const Cause cause = Classify(call, detail);
  std::string text = call.message;
  if (cause == Cause::kBusy && !detail) {
    text = "host_memory: the server's buffers are full (" + text + ")";
    detail.emplace().set_field("host_memory");
    detail->set_retry_delay_ms(kRetryDelayMs);
  } else if (cause == Cause::kLost) {
    text = "lost " + call.address + " in mid-work; see the server's log (" + text + ")";
    detail.reset();
  } else if (cause == Cause::kUnreached) {
    text = "cannot reach " + call.address +
           "; is warpcalcd running there, with the same use of TLS, and below its limit on "
           "connections? (" +
           text + ")";
  }
  if (cause != Cause::kUnreached) text += IdSuffix(call.id);

  absl::Status error(cause == Cause::kFinal ? call.code : Code::kUnavailable, text);
  error.SetPayload(kCause, absl::Cord(std::string(1, static_cast<char>(cause))));
  if (cause != Cause::kUnreached) error.SetPayload(kRequestId, absl::Cord(call.id));
  if (detail) error.SetPayload(kDetail, absl::Cord(detail->SerializeAsString()));
  return error;
}

Cause CauseOf(const absl::Status& error) {
  const std::string cause = Payload(error, kCause);
  return cause.empty() ? Cause::kFinal : static_cast<Cause>(cause[0]);
}

absl::Status Restate(const absl::Status& error, Code code, const std::string& preface) {
  absl::Status restated(code, preface + std::string(error.message()));
  for (const char* key : {kDetail, kRequestId}) {
    if (const auto payload = error.GetPayload(key)) restated.SetPayload(key, *payload);
  }
  return restated;
}

absl::Status OverflowAt(const absl::Status& overflow, uint64_t index, bool counts_back) {
  v1::ErrorDetail detail = DetailOf(overflow);
  detail.set_index(index);
  const std::string id = RequestIdOf(overflow);
  absl::Status restated =
      absl::OutOfRangeError("items: the result at index " + std::to_string(index) +
                            (counts_back ? ", counting back from 0 at the end," : "") +
                            " does not fit the dtype; widen it, or let it wrap" + IdSuffix(id));
  restated.SetPayload(kDetail, absl::Cord(detail.SerializeAsString()));
  restated.SetPayload(kRequestId, absl::Cord(id));
  return restated;
}

v1::ErrorDetail DetailOf(const absl::Status& status) {
  v1::ErrorDetail detail;
  if (!detail.ParseFromString(Payload(status, kDetail))) detail.Clear();
  return detail;
}

std::string RequestIdOf(const absl::Status& status) { return Payload(status, kRequestId); }

}  // namespace warpcalc::client
