// The failures a caller can act on, as absl::Status with the facts attached.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"

#define WARPCALC_RETURN_IF_ERROR(expression)                                \
  do {                                                                      \
    if (absl::Status failure = (expression); !failure.ok()) return failure; \
  } while (false)

namespace warpcalc {

// Zero or empty where a fact does not apply.
struct ErrorDetail {
  std::string field;
  uint64_t limit = 0;
  uint64_t needed = 0;
  uint64_t retry_delay_ms = 0;
  bool device_lost = false;       // while it was running this work, which may be the cause
  std::optional<uint64_t> index;  // of a scan's first result that does not fit
};

absl::Status WithDetail(absl::Status status, const ErrorDetail& detail);
ErrorDetail DetailOf(const absl::Status& status);

// INVALID_ARGUMENT: "<field>: got <value>, expected <accepted>".
absl::Status InvalidField(std::string_view field, std::string_view value,
                          std::string_view accepted);
// The same if a count in the request is outside `least` to `limit`, which is one of the server's.
absl::Status CheckCount(std::string_view field, uint64_t count, uint64_t least, uint64_t limit);

// RESOURCE_EXHAUSTED: no retry can succeed. `unit` is plural, and `advice` says what would.
absl::Status NeverFits(std::string_view limit_name, uint64_t needed, uint64_t limit,
                       std::string_view unit, std::string_view advice);

// UNAVAILABLE: the same request may succeed later.
absl::Status Busy(std::string_view reason, uint64_t retry_delay_ms);
// The same, because others have reached this limit.
absl::Status AtLimit(const std::string& limit_name, uint64_t limit, uint64_t retry_delay_ms);

}  // namespace warpcalc
