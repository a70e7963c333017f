#include "gpu/core/error.h"

#include "absl/strings/cord.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"

namespace warpcalc {
namespace {

constexpr const char* kField = "warpcalc/field";
constexpr const char* kLimit = "warpcalc/limit";
constexpr const char* kNeeded = "warpcalc/needed";
constexpr const char* kRetryDelay = "warpcalc/retry_delay_ms";
constexpr const char* kDeviceLost = "warpcalc/lost_while_running";
constexpr const char* kIndex = "warpcalc/index";

std::string TextPayload(const absl::Status& status, const char* key) {
  return std::string(status.GetPayload(key).value_or(absl::Cord()));
}

uint64_t NumberPayload(const absl::Status& status, const char* key) {
  uint64_t number = 0;
  return absl::SimpleAtoi(TextPayload(status, key), &number) ? number : 0;
}

}  // namespace

absl::Status WithDetail(absl::Status status, const ErrorDetail& detail) {
  status.SetPayload(kField, absl::Cord(detail.field));
  status.SetPayload(kLimit, absl::Cord(std::to_string(detail.limit)));
  status.SetPayload(kNeeded, absl::Cord(std::to_string(detail.needed)));
  status.SetPayload(kRetryDelay, absl::Cord(std::to_string(detail.retry_delay_ms)));
  if (detail.device_lost) status.SetPayload(kDeviceLost, absl::Cord("1"));
  if (detail.index) status.SetPayload(kIndex, absl::Cord(std::to_string(*detail.index)));
  return status;
}

ErrorDetail DetailOf(const absl::Status& status) {
  return {.field = TextPayload(status, kField),
          .limit = NumberPayload(status, kLimit),
          .needed = NumberPayload(status, kNeeded),
          .retry_delay_ms = NumberPayload(status, kRetryDelay),
          .device_lost = NumberPayload(status, kDeviceLost) != 0,
          .index = status.GetPayload(kIndex) ? std::optional(NumberPayload(status, kIndex))
                                             : std::nullopt};
}

absl::Status InvalidField(std::string_view field, std::string_view value,
                          std::string_view accepted) {
  return WithDetail(absl::InvalidArgumentError(
                        absl::StrFormat("%s: got %s, expected %s", field, value, accepted)),
                    {.field = std::string(field)});
}

absl::Status CheckCount(std::string_view field, uint64_t count, uint64_t least, uint64_t limit) {
  if (count >= least && count <= limit) return absl::OkStatus();
  return WithDetail(
      InvalidField(field, std::to_string(count), absl::StrFormat("%d to %d", least, limit)),
      {.field = std::string(field), .limit = limit, .needed = count});
}

absl::Status NeverFits(std::string_view limit_name, uint64_t needed, uint64_t limit,
                       std::string_view unit, std::string_view advice) {
  return WithDetail(
      absl::ResourceExhaustedError(absl::StrFormat("%s: needs %d %s and the limit is %d; %s",
                                                   limit_name, needed, unit, limit, advice)),
      {.field = std::string(limit_name), .limit = limit, .needed = needed});
}

absl::Status AtLimit(const std::string& limit_name, uint64_t limit, uint64_t retry_delay_ms) {
  return WithDetail(
      Busy(limit_name + ": the server is at its limit of " + std::to_string(limit), retry_delay_ms),
      {.field = limit_name, .limit = limit, .retry_delay_ms = retry_delay_ms});
}

absl::Status Busy(std::string_view reason, uint64_t retry_delay_ms) {
  return WithDetail(
      absl::UnavailableError(absl::StrFormat("%s; retry in %d ms", reason, retry_delay_ms)),
      {.retry_delay_ms = retry_delay_ms});
}

}  // namespace warpcalc
