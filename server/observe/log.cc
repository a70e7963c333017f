#include "server/observe/log.h"

#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <condition_variable>
#include <nlohmann/json.hpp>
#include <thread>
#include <utility>

#include "gpu/core/clock.h"
#include "gpu/core/sizes.h"

#ifdef WARPCALC_HAS_ABSL_LOG
#include "absl/log/globals.h"
#include "absl/log/initialize.h"
#include "absl/log/log_sink.h"
#include "absl/log/log_sink_registry.h"
#endif

namespace warpcalc::server {
namespace {

constexpr size_t kMostBacklogBytes = kMiB;
constexpr auto kFlushTime = std::chrono::milliseconds(500);
constexpr double kBurstLines = 10;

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

std::string Format(const char* event, const LogFields& fields) {
  const bool json = log_format == LogFormat::kJson;
  std::string line =
      json ? "\"event\":" + Quoted(event) : event + std::string(fields.empty() ? "" : ":");
  for (const auto& [key, value] : fields) {
    line += json ? "," + Quoted(key) + ":" : " " + std::string(key) + "=";
    line += json || !IsPlain(value) ? Quoted(value) : value;
  }
  return line;
}

// The lines that are waiting to be written. spdlog's own queue can only be flushed by waiting for
// ever.
class Backlog {
 public:
  void Add(spdlog::level::level_enum level, std::string text) {
    const std::scoped_lock lock(mutex_);
    if (bytes_ > kMostBacklogBytes) {
      ++dropped_;
      return;
    }
    bytes_ += text.size();
    lines_.push_back({spdlog::log_clock::now(), level, std::move(text)});
    changed_.notify_all();
  }

  bool Flush() {
    std::unique_lock lock(mutex_);
    return changed_.wait_for(lock, kFlushTime, [&] { return bytes_ == 0; });
  }

  [[noreturn]] void WriteTo(spdlog::logger& logger) {
    std::unique_lock lock(mutex_);
    while (true) {
      changed_.wait(lock, [&] { return !lines_.empty() || dropped_ > 0; });
      const std::vector<Line> lines = std::exchange(lines_, {});
      const uint64_t dropped = std::exchange(dropped_, 0);
      const size_t bytes = bytes_;
      lock.unlock();
      for (const Line& line : lines) logger.log(line.time, {}, line.level, line.text);
      if (dropped > 0)
        logger.warn(Format("the log was not read in time", {{"dropped", std::to_string(dropped)}}));
      lock.lock();
      bytes_ -= bytes;
      changed_.notify_all();
    }
  }

 private:
  struct Line {
    spdlog::log_clock::time_point time;
    spdlog::level::level_enum level;
    std::string text;
  };

  std::mutex mutex_;  // guards the members below
  std::condition_variable changed_;
  std::vector<Line> lines_;
  size_t bytes_ = 0;  // of those, and of the lines being written
  uint64_t dropped_ = 0;
};

// Never destroyed, since its thread is never joined.
Backlog& TheBacklog() {
  static auto* const backlog = new Backlog;
  return *backlog;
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
      if (severity == absl::LogSeverity::kFatal) FlushLog();
    }
    std::atomic<int64_t> last_second = 0;
  };
  absl::InitializeLog();
  absl::SetStderrThreshold(absl::LogSeverityAtLeast::kFatal);
  absl::AddLogSink(new Sink);
#endif
}

}  // namespace

void StartLog(LogFormat format) {
  log_format = format;
  spdlog::logger logger("warpcalcd", std::make_shared<spdlog::sinks::stderr_sink_st>());
  logger.set_pattern(format == LogFormat::kJson ? R"({"time":"%Y-%m-%dT%T.%eZ","level":"%l",%v})"
                                                : "%Y-%m-%dT%T.%eZ %l %v",
                     spdlog::pattern_time_type::utc);
  std::thread([logger = std::move(logger)]() mutable { TheBacklog().WriteTo(logger); }).detach();
  TakeOverLibraryLogs();
}

void Log(LogLevel level, const char* event, const LogFields& fields) {
  constexpr std::array kLevels = {spdlog::level::info, spdlog::level::warn, spdlog::level::err};
  TheBacklog().Add(kLevels[static_cast<int>(level)], Format(event, fields));
}

bool FlushLog() { return TheBacklog().Flush(); }

std::string ValidUtf8(const std::string& text) {
  return nlohmann::json::parse(Quoted(text)).get<std::string>();
}

void LogLimit::Log(LogLevel level, const char* event, const std::function<LogFields()>& describe) {
  std::unique_lock lock(mutex_);
  const double now = Now();
  if (spent_until_ > now + kBurstLines - 1) {
    ++omitted_;
    return;
  }
  spent_until_ = std::max(spent_until_, now) + 1;
  const uint64_t omitted = std::exchange(omitted_, 0);
  lock.unlock();
  LogFields fields = describe();
  if (omitted > 0) fields.push_back({"omitted", std::to_string(omitted)});
  server::Log(level, event, fields);
}

}  // namespace warpcalc::server
