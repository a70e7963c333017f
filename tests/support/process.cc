#include "tests/support/process.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <sstream>

namespace warpcalc::testing {

TemporaryFolder::TemporaryFolder() {
  std::string pattern = std::filesystem::temp_directory_path() / "warpcalc-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make " + pattern);
  path_ = pattern;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string TemporaryFolder::Read(const std::string& name) const {
  std::ostringstream text;
  text << std::ifstream(Path(name), std::ios::binary).rdbuf();
  return text.str();
}

std::string TemporaryFolder::Write(const std::string& name, const std::string& text) const {
  std::ofstream(Path(name), std::ios::binary) << text;
  return Path(name);
}

Process::Process(const std::vector<std::string>& command, const std::string& input) {
  const std::string beside =
      std::filesystem::read_symlink("/proc/self/exe").replace_filename(command[0]);
  const std::string files[] = {folder_.Write("in", input), folder_.Write("out", ""),
                               folder_.Write("err", "")};
  std::vector<char*> arguments(command.size() + 1);
  for (size_t i = 0; i < command.size(); ++i) arguments[i] = const_cast<char*>(command[i].c_str());

  id_ = fork();
  if (id_ < 0) throw std::runtime_error("cannot fork");
  if (id_ > 0) return;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (int descriptor = 0; descriptor < 3; ++descriptor)
    dup2(open(files[descriptor].c_str(), O_RDWR | O_CLOEXEC), descriptor);
  execv(beside.c_str(), arguments.data());
  execvp(command[0].c_str(), arguments.data());
  _exit(kNotFound);
}

Process::~Process() {
  if (HasExited()) return;
  kill(id_, SIGKILL);
  Wait();
}

bool Process::HasExited() { return Reap(WNOHANG); }

int Process::Wait() {
  while (!Reap(0)) {
  }
  return status_;
}

void Process::Signal(int signal) {
  if (!HasExited()) kill(id_, signal);
}

int Process::Terminate() {
  Signal(SIGTERM);
  return Wait();
}

double Process::CpuSeconds() const {
  std::ifstream stat("/proc/" + std::to_string(id_) + "/stat");
  std::string skipped;
  for (int field = 1; field < 14; ++field) stat >> skipped;
  double user = NAN;
  double system = NAN;
  stat >> user >> system;
  return (user + system) / static_cast<double>(sysconf(_SC_CLK_TCK));
}

bool Process::Reap(int options) {
  int status = 0;
  if (status_ < 0 && waitpid(id_, &status, options) == id_) {
    status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return status_ >= 0;
}

}  // namespace warpcalc::testing
