#pragma once

#include <memory>
#include <mutex>
#include <thread>

#include "server/access/access.h"

namespace warpcalc::server {

// The tokens and certificates in force. It reads their files again on SIGHUP, which every thread
// must have blocked, and when they change. An unfit file is logged, and leaves the old in force.
// Thread-safe.
class LiveAccess {
 public:
  // `config` outlives it.
  LiveAccess(const Config& config, Access first);

  std::shared_ptr<const Access> current() const;

 private:
  void Watch(const std::stop_token& stop);
  template <class Content>
  void Reload(const char* what, const absl::StatusOr<Content>& content,
              absl::Status (Access::*set)(const Content&));

  const Config& config_;
  mutable std::mutex mutex_;  // guards current_
  std::shared_ptr<const Access> current_;
  std::jthread watcher_;  // last, so that it is joined first
};

}  // namespace warpcalc::server
