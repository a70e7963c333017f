#include "client/cli/process/local_server.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <string_view>
#include <utility>
#include <vector>

#include "client/cli/text/words.h"

namespace warpcalc::cli {
namespace {

std::string FindProgram() {
  std::error_code error;
  std::string beside =
      std::filesystem::read_symlink("/proc/self/exe", error).replace_filename("warpcalcd");
  return !error && access(beside.c_str(), X_OK) == 0 ? beside : "warpcalcd";
}

// Other threads may have held locks at the fork, so the child makes only system calls.
pid_t Spawn(const std::string& device, int log) {
  const std::string program = FindProgram();
  const char* const arguments[] = {program.c_str(), "--listen", "127.0.0.1:0",  "--http-listen",
                                   "127.0.0.1:0",   "--device", device.c_str(), nullptr};
  std::vector<char*> variables;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (!std::string_view(*variable).starts_with("WARPCALC_")) variables.push_back(*variable);
  }
  variables.push_back(nullptr);

  const pid_t parent = getpid();
  const pid_t id = fork();
  if (id != 0) return id;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
  setpgid(0, 0);  // Ctrl-C is for the client, which then ends the server
  dup2(log, STDOUT_FILENO);
  dup2(log, STDERR_FILENO);
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  execvpe(arguments[0], const_cast<char* const*>(arguments), variables.data());
  constexpr std::string_view kNotFound = "it is neither beside warpcalc nor on the PATH";
  _exit(write(STDERR_FILENO, kNotFound.data(), kNotFound.size()) < 0 ? 1 : 127);
}

bool ReadMore(int descriptor, std::string& text) {
  char bytes[4096];
  const ssize_t count = TEMP_FAILURE_RETRY(read(descriptor, bytes, sizeof bytes));
  if (count > 0) text.append(bytes, count);
  return count > 0;
}

absl::Status Failure(std::string_view cause) {
  return absl::UnavailableError("--local cannot start warpcalcd: " + std::string(Trim(cause)));
}

}  // namespace

absl::StatusOr<std::string> LocalServer::Start(const std::string& device) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return Failure(std::strerror(errno));
  const int log = ends[0];
  std::unique_lock lock(mutex_);
  id_ = Spawn(device, ends[1]);
  std::string text = id_ < 0 ? std::strerror(errno) : "";
  lock.unlock();
  close(ends[1]);

  constexpr std::string_view kReady = "ready: grpc=";
  while (ReadMore(log, text)) {
    const size_t start = text.find(kReady);
    const size_t end = start == std::string::npos ? start : text.find(' ', start + kReady.size());
    if (end == std::string::npos) continue;
    // A full pipe would stall the server.
    log_reader_ = std::jthread([log] {
      for (std::string ignored; ReadMore(log, ignored);) ignored.clear();
      close(log);
    });
    return text.substr(0, end).substr(start + kReady.size());
  }
  close(log);
  return Failure(text.empty() ? "it ended without a word" : text);
}

// It has nothing to save, and no caller to wait for.
void LocalServer::Stop() {
  const std::scoped_lock lock(mutex_);
  const pid_t id = std::exchange(id_, 0);
  if (id <= 0) return;
  kill(-id, SIGKILL);  // with its children, if it is a wrapper
  kill(id, SIGKILL);
  TEMP_FAILURE_RETRY(waitpid(id, nullptr, 0));
}

}  // namespace warpcalc::cli
