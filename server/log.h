// The server's log, on standard error: a line for each event, as text or as JSON.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace warpcalc::server {

enum class LogFormat : uint8_t { kText, kJson };
enum class LogLevel : uint8_t { kInfo, kWarning, kError };

struct LogField {
  const char* key;
  std::string value;  // any bytes; they are escaped
};

// Before the first event.
void SetLogFormat(LogFormat format);
// Thread-safe.
void Log(LogLevel level, const char* event, const std::vector<LogField>& fields = {});

}  // namespace warpcalc::server
