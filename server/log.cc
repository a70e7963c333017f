#include "server/log.h"

#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <nlohmann/json.hpp>

#ifdef WARPCALC_HAS_ABSL_LOG
#include "absl/log/globals.h"
#include "absl/log/initialize.h"
#include "absl/log/log_sink.h"
#include "absl/log/log_sink_registry.h"
#endif

namespace warpcalc::server {
namespace {

LogFormat log_format = LogFormat::kText;

// In ASCII, with no control characters.
std::string Quoted(const std::string& text) {
  return nlohmann::json(text).dump(-1, ' ', /*ensure_ascii=*/true,
                                   nlohmann::json::error_handler_t::replace);
}

bool IsPlain(const std::string& text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) {
    return c > ' ' && c <= '~' && c != '"' && c != '=';
  });
}

// gRPC and protobuf log through Abseil, where it has logging. Strangers can make them do so, so at
// most one line a second gets through.
void TakeOverLibraryLogs() {
#ifdef WARPCALC_HAS_ABSL_LOG
  struct Sink final : absl::LogSink {
    void Send(const absl::LogEntry& entry) override {
      const int64_t second = absl::ToUnixSeconds(entry.timestamp());
      const absl::LogSeverity severity = entry.log_severity();
      if (severity == absl::LogSeverity::kInfo ||
          (last_second.exchange(second) == second && severity != absl::LogSeverity::kFatal))
        return;
      Log(LogLevel::kWarning, "a library says", {{"text", std::string(entry.text_message())}});
    }
    std::atomic<int64_t> last_second = 0;
  };
  absl::InitializeLog();
  absl::SetStderrThreshold(absl::LogSeverityAtLeast::kFatal);
  absl::AddLogSink(new Sink);
#endif
}

}  // namespace

void SetLogFormat(LogFormat format) {
  log_format = format;
  spdlog::set_default_logger(spdlog::stderr_logger_mt("warpcalcd"));
  spdlog::set_pattern(format == LogFormat::kJson ? R"({"time":"%Y-%m-%dT%T.%eZ","level":"%l",%v})"
                                                 : "%Y-%m-%dT%T.%eZ %l %v",
                      spdlog::pattern_time_type::utc);
  TakeOverLibraryLogs();
}

void Log(LogLevel level, const char* event, const std::vector<LogField>& fields) {
  const bool json = log_format == LogFormat::kJson;
  std::string line =
      json ? "\"event\":" + Quoted(event) : event + std::string(fields.empty() ? "" : ":");
  for (const auto& [key, value] : fields) {
    line += json ? "," + Quoted(key) + ":" : " " + std::string(key) + "=";
    line += json || !IsPlain(value) ? Quoted(value) : value;
  }
  constexpr std::array kLevels = {spdlog::level::info, spdlog::level::warn, spdlog::level::err};
  spdlog::log(kLevels[static_cast<int>(level)], "{}", line);
}

}  // namespace warpcalc::server
