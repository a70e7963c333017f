#include "client/cli/io/console.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <utility>

#include "absl/strings/str_format.h"
#include "client/cli/text/words.h"

namespace warpcalc::cli {
namespace {

constexpr std::chrono::milliseconds kFrame(150);
constexpr size_t kBarWidth = 20;
constexpr size_t kUsualColumns = 80;

bool CanDraw() {
  const char* const terminal = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 &&
         (terminal == nullptr || std::string_view(terminal) != "dumb");
}

}  // namespace

Console::Console() {
  if (!CanDraw()) return;
  painter_ = std::jthread([this](const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (!timer_.wait_for(lock, stop, kFrame, [&] { return stop.stop_requested(); })) Draw();
  });
}

Console::~Console() { EndProgress(); }

void Console::Say(const std::string& line) {
  const std::unique_lock paused = Pause();
  std::fputs((Printable(line) + '\n').c_str(), stderr);
}

void Console::ShowProgress(std::optional<double> done, std::string detail) {
  const std::scoped_lock lock(mutex_);
  done_ = done;
  detail_ = std::move(detail);
}

void Console::EndProgress() {
  const std::unique_lock paused = Pause();
  detail_.clear();
}

std::unique_lock<std::mutex> Console::Pause() {
  std::unique_lock lock(mutex_);
  Erase();
  return lock;
}

void Console::Abandon() {
  abandoned_ = true;
  Erase();
}

void Console::Erase() {
  if (drawn_.exchange(false)) std::fputs("\r\x1b[K", stderr);
}

void Console::Draw() {
  // A job in the background would draw over the prompt.
  const pid_t foreground = tcgetpgrp(STDERR_FILENO);
  if (detail_.empty() || abandoned_ || (foreground > 0 && foreground != getpgrp())) return;
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
  std::string bar(kBarWidth, '.');
  std::string percent;
  if (done_) {
    const double done = std::clamp(*done_, 0.0, 1.0);
    std::fill_n(bar.begin(), static_cast<size_t>(done * kBarWidth), '#');
    percent = absl::StrFormat(" %3d%%", static_cast<int>(100 * done));
  } else {
    bar[static_cast<size_t>(elapsed / kFrame) % kBarWidth] = '#';
  }
  std::string line = absl::StrFormat("[%s]%s  %.0f s  %s", bar, percent, elapsed.count(), detail_);
  winsize size{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
  line.resize(std::min(line.size(), (size.ws_col > 0 ? size.ws_col : kUsualColumns) - 1));
  drawn_ = true;
  std::fputs(('\r' + line + "\x1b[K").c_str(), stderr);
}

}  // namespace warpcalc::cli
