#include "server/access/live_access.h"

#include <pthread.h>

#include <algorithm>
#include <csignal>
#include <filesystem>

#include "server/observe/log.h"

namespace warpcalc::server {
namespace {

// Comparing contents notices every way to replace a file, such as the link that Kubernetes turns.
constexpr timespec kPollInterval = {.tv_nsec = 500'000'000};

// Notices new contents once two polls agree on them, so that files are not taken half written.
template <class Content>
class Change {
 public:
  explicit Change(const Content& first) : seen_(first), noticed_(first) {}

  bool Notice(const absl::StatusOr<Content>& content, bool at_once) {
    const bool settled = std::exchange(seen_, content) == content;
    if (!at_once && (!settled || content == noticed_)) return false;
    noticed_ = content;
    return true;
  }

 private:
  absl::StatusOr<Content> seen_;
  absl::StatusOr<Content> noticed_;
};

// A pipe or a terminal can be read only once.
bool CanReadAgain(const std::vector<std::string>& paths) {
  return !paths.front().empty() && std::ranges::none_of(paths, [](const std::string& path) {
    std::error_code missing;
    return std::filesystem::is_other(path, missing);
  });
}

}  // namespace

LiveAccess::LiveAccess(const Config& config, Access first)
    : config_(config),
      current_(std::make_shared<const Access>(std::move(first))),
      watcher_([this](const std::stop_token& stop) { Watch(stop); }) {}

std::shared_ptr<const Access> LiveAccess::current() const {
  const std::scoped_lock lock(mutex_);
  return current_;
}

void LiveAccess::Watch(const std::stop_token& stop) {
  const std::stop_callback wake(stop, [thread = pthread_self()] { pthread_kill(thread, SIGHUP); });
  sigset_t hangup;
  sigemptyset(&hangup);
  sigaddset(&hangup, SIGHUP);
  const bool has_tokens = CanReadAgain({config_.token_file});
  const bool has_tls = CanReadAgain({config_.tls_cert, config_.tls_key, config_.tls_client_ca});
  Change tokens(current()->token_text());
  Change tls(current()->tls());
  while (true) {
    const bool asked = sigtimedwait(&hangup, nullptr, &kPollInterval) == SIGHUP;
    if (stop.stop_requested()) return;
    if (asked && !has_tokens && !has_tls) Log(LogLevel::kInfo, "there are no files to reload");
    if (has_tokens) {
      const auto content = Access::ReadTokens(config_);
      if (tokens.Notice(content, asked)) Reload("tokens", content, &Access::SetTokens);
    }
    if (has_tls) {
      const auto content = Access::ReadTls(config_);
      if (tls.Notice(content, asked)) Reload("certificates", content, &Access::SetTls);
    }
  }
}

template <class Content>
void LiveAccess::Reload(const char* what, const absl::StatusOr<Content>& content,
                        absl::Status (Access::*set)(const Content&)) {
  Access next = *current();
  const absl::Status status = content.ok() ? (next.*set)(*content) : content.status();
  if (!status.ok()) {
    return Log(LogLevel::kError, "could not reload, so the old stay in force",
               {{"what", what}, {"error", std::string(status.message())}});
  }
  const std::scoped_lock lock(mutex_);
  current_ = std::make_shared<const Access>(std::move(next));
  Log(LogLevel::kInfo, "reloaded", {{"what", what}});
}

}  // namespace warpcalc::server
