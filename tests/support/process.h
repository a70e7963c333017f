#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <vector>

namespace warpcalc::testing {

// A folder that is removed with its contents.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  std::string Path(const std::string& name) const { return path_ / name; }
  std::string Read(const std::string& name) const;
  // Returns the path.
  std::string Write(const std::string& name, const std::string& text) const;

 private:
  std::filesystem::path path_;
};

// A child process with its output in files. It is killed with its owner, also if that crashes.
class Process {
 public:
  static constexpr int kNotFound = 127;

  // The program is looked for beside the running test, and then on the PATH.
  explicit Process(const std::vector<std::string>& command, const std::string& input = "");
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  bool HasExited();
  // The exit status, or 128 plus the signal.
  int Wait();
  void Signal(int signal);
  int Terminate();
  double CpuSeconds() const;

  std::string out() const { return folder_.Read("out"); }
  std::string err() const { return folder_.Read("err"); }

 private:
  bool Reap(int options);

  TemporaryFolder folder_;
  pid_t id_ = -1;
  int status_ = -1;
};

}  // namespace warpcalc::testing
