#include "client/cli/process/signals.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <system_error>
#include <utility>

namespace warpcalc::cli {
namespace {

// One that the parent ignores, as under nohup, stays ignored.
sigset_t StopSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler != SIG_IGN) sigaddset(&signals, signal);
  }
  return signals;
}

}  // namespace

void HoldSignals() {
  const sigset_t signals = StopSignals();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

void DieBy(int signal) {
  std::signal(signal, SIG_DFL);
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, signal);
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
  std::raise(signal);
  _exit(128 + signal);  // a container's first process is deaf to its own signals
}

Watcher::Watcher(std::optional<double> seconds, std::function<void()> clean_up) {
  const sigset_t signals = StopSignals();
  signals_ = signalfd(-1, &signals, SFD_CLOEXEC);
  stop_ = eventfd(0, EFD_CLOEXEC);
  if (signals_ < 0 || stop_ < 0)
    throw std::system_error(errno, std::generic_category(), "cannot watch for signals");
  thread_ = std::thread([this, seconds, clean_up = std::move(clean_up)] {
    pollfd events[] = {{.fd = signals_, .events = POLLIN}, {.fd = stop_, .events = POLLIN}};
    const int milliseconds = seconds ? static_cast<int>(*seconds * 1000) : -1;
    while (poll(events, 2, milliseconds) < 0 && errno == EINTR) {
    }
    signalfd_siginfo caught{};
    const bool signalled = events[0].revents != 0 && read(signals_, &caught, sizeof caught) > 0;
    if (!signalled && events[1].revents != 0) return;
    clean_up();
    if (signalled) DieBy(static_cast<int>(caught.ssi_signo));
    std::fprintf(stderr, "warpcalc: %s\n", kTimedOut);
    _exit(1);
  });
}

Watcher::~Watcher() {
  eventfd_write(stop_, 1);
  thread_.join();
  close(signals_);
  close(stop_);
}

}  // namespace warpcalc::cli
