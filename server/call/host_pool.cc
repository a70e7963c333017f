#include "server/call/host_pool.h"

#include <utility>

namespace warpcalc::server {
namespace {

thread_local const HostPool* current_pool = nullptr;

}  // namespace

HostPool::HostPool(uint32_t threads) {
  for (uint32_t i = 0; i < threads; ++i) threads_.emplace_back([this] { Work(); });
}

HostPool::~HostPool() {
  const std::scoped_lock lock(mutex_);
  stopping_ = true;
  posted_.notify_all();
}

void HostPool::Post(std::function<void()> work) {
  std::unique_lock lock(mutex_);
  queue_.push_back(std::move(work));
  UnlockAndWake(lock);
}

bool HostPool::IsOnPoolThread() const { return current_pool == this; }

void HostPool::Work() {
  current_pool = this;
  std::unique_lock lock(mutex_);
  while (!queue_.empty() || !stopping_) {
    if (queue_.empty()) {
      ++sleeping_;
      posted_.wait(lock);
      --sleeping_;
      waking_ = false;
      continue;
    }
    std::function<void()> work = std::move(queue_.front());
    queue_.pop_front();
    UnlockAndWake(lock);
    std::exchange(work, nullptr)();
    lock.lock();
  }
}

void HostPool::UnlockAndWake(std::unique_lock<std::mutex>& lock) {
  const bool wakes = !queue_.empty() && sleeping_ > 0 && !std::exchange(waking_, true);
  lock.unlock();
  if (wakes) posted_.notify_one();
}

}  // namespace warpcalc::server
