// Spreads slow reference computations over the host's cores.
#pragma once

#include <atomic>
#include <functional>
#include <future>
#include <thread>
#include <vector>

namespace warpcalc::reference {

// Calls `work` once for each row, and returns when all are done. If a call throws, so does this.
inline void OnEveryCore(size_t rows, const std::function<void(size_t)>& work) {
  std::atomic<size_t> next = 0;
  std::vector<std::future<void>> cores(std::thread::hardware_concurrency());
  for (std::future<void>& core : cores) {
    core = std::async(std::launch::async, [&] {
      for (size_t row = 0; (row = next++) < rows;) work(row);
    });
  }
  for (std::future<void>& core : cores) core.get();
}

}  // namespace warpcalc::reference
