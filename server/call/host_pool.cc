#include "server/call/host_pool.h"

#include <utility>

namespace warpcalc::server {
namespace {

thread_local const HostPool* current_pool = nullptr;

}  // namespace

HostPool::HostPool(uint32_t threads) {
  for (uint32_t i = 0; i < threads; ++i) {
    threads_.emplace_back([this](const std::stop_token& stop) { Work(stop); });
  }
}

void HostPool::Post(std::function<void()> work) {
  {
    const std::scoped_lock lock(mutex_);
    queue_.push_back(std::move(work));
  }
  posted_.notify_one();
}

bool HostPool::IsOnPoolThread() const { return current_pool == this; }

void HostPool::Work(const std::stop_token& stop) {
  current_pool = this;
  std::unique_lock lock(mutex_);
  while (posted_.wait(lock, stop, [&] { return !queue_.empty(); })) {
    std::function<void()> work = std::move(queue_.front());
    queue_.pop_front();
    lock.unlock();
    std::exchange(work, nullptr)();
    lock.lock();
  }
}

}  // namespace warpcalc::server
