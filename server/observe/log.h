// The server's log, on standard error: a line for each event, as text or as JSON. A thread of its
// own writes it, so a reader that stalls holds up nothing. Lines past a backlog are dropped.
#pragma once

#include <cstdint>
#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include "server/config/config.h"

namespace warpcalc::server {

enum class LogLevel : uint8_t { kInfo, kWarning, kError };

struct LogField {
  const char* key;
  std::string value;  // any bytes; they are escaped
};
using LogFields = std::vector<LogField>;

// Before the first event.
void StartLog(LogFormat format);
// Thread-safe.
void Log(LogLevel level, const char* event, const LogFields& fields = {});
// Waits up to half a second for the lines so far to be written, and returns whether they were.
bool FlushLog();

// With U+FFFD for any bytes that are not UTF-8, as the log has them.
std::string ValidUtf8(const std::string& text);

// Keeps callers from filling a disk: it lets through a burst of lines, and then one a second. A
// line says how many were `omitted` before it. Thread-safe.
class LogLimit {
 public:
  void Log(LogLevel level, const char* event, const std::function<LogFields()>& describe);

 private:
  std::mutex mutex_;        // guards the members below
  double spent_until_ = 0;  // when the lines so far would have been written, at one a second
  uint64_t omitted_ = 0;
};

}  // namespace warpcalc::server
