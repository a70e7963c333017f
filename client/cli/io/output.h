#pragma once

#include <cstdint>
#include <filesystem>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "client/cli/io/console.h"

namespace warpcalc::cli {

enum class Format : uint8_t { kTable, kCsv, kJson };

// Standard output, or a file that is replaced only by complete results.
class Output {
 public:
  explicit Output(Console& console) : console_(console) {}
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output() { Abandon(); }

  // An empty path or "-" keeps standard output. With no format, a terminal gets tables and
  // anything else CSV.
  absl::Status Open(const std::string& path, std::optional<Format> format);
  const std::string& name() const { return name_; }  // the path as it was given
  bool is_terminal() const { return is_terminal_; }
  Format format() const { return format_; }

  // Unbuffered. A terminal gets no control characters but tabs and line ends. If a pipe's reader
  // has gone, the program ends quietly by SIGPIPE.
  absl::Status Write(std::string_view bytes);
  // Makes the next write go to the start of a file.
  absl::Status Rewind();
  absl::Status Commit();

  // Removes the draft, for good. Any thread may call it.
  void Abandon();

 private:
  Console& console_;
  std::string name_;
  std::filesystem::path path_;
  int descriptor_ = 1;
  bool is_terminal_ = false;
  Format format_ = Format::kCsv;

  std::mutex mutex_;   // guards these
  std::string draft_;  // empty when writing in place
  bool abandoned_ = false;
};

}  // namespace warpcalc::cli
