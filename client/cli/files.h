// Where a command's input comes from and its results go.
#pragma once

#include <filesystem>
#include <fstream>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace warpcalc::cli {

// UTF-8 text from a file, or from standard input for "-".
class LineReader {
 public:
  static absl::StatusOr<LineReader> Open(const std::string& path);

  // The next line without its end, or false after the last.
  absl::StatusOr<bool> Read(std::string& line);
  // INVALID_ARGUMENT, naming the file and the line last read.
  absl::Status Error(std::string_view message) const;

 private:
  LineReader() = default;

  std::string name_;
  std::unique_ptr<std::ifstream> file_;  // null for standard input
  uint64_t line_ = 0;
};

// An error once a write to `out` has failed.
absl::Status CheckWritten(const std::ostream& out);

// Standard output, or a file that is replaced only by complete results.
class Output {
 public:
  Output() = default;
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output();

  // An empty path or "-" keeps standard output.
  absl::Status Open(const std::string& path);
  std::ostream& stream();
  absl::Status Commit();

 private:
  std::filesystem::path path_;
  std::filesystem::path draft_;  // empty when writing in place
  std::ofstream file_;
};

}  // namespace warpcalc::cli
