#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

namespace warpcalc::cli {

// Standard error: messages, and below them on a terminal a progress bar. Thread-safe.
class Console {
 public:
  Console();
  ~Console();

  // Control characters, which may have come from a file or its name, are shown as spaces.
  void Say(const std::string& line);
  void Note(const std::string& note) { Say("warpcalc: note: " + note); }

  // `done` is from 0 to 1, if that is known. Work that ends at once shows no bar.
  void ShowProgress(std::optional<double> done, std::string detail);
  void EndProgress();

  // Erases the bar, and keeps it away while the lock is held, for a write to the same terminal.
  [[nodiscard]] std::unique_lock<std::mutex> Pause();
  // Erases the bar without waiting for a writer, as the program is about to die.
  void Abandon();

 private:
  void Erase();
  void Draw();

  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::atomic<bool> drawn_ = false;
  std::atomic<bool> abandoned_ = false;

  std::mutex mutex_;  // guards the terminal, and these
  std::optional<double> done_;
  std::string detail_;  // empty for no bar

  std::condition_variable_any timer_;
  std::jthread painter_;
};

}  // namespace warpcalc::cli
