#include "client/cli/io/input.h"

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <iostream>

namespace warpcalc::cli {

Input::Input(const std::string& path, const Dialect& dialect, Console& console)
    : in_(path == "-" ? std::cin : file_),
      sheet_(in_, path == "-" ? "standard input" : path, dialect,
             [&console](const std::string& note) { console.Note(note); }) {}

absl::StatusOr<std::unique_ptr<Input>> Input::Open(const std::string& path, const Dialect& dialect,
                                                   Console& console) {
  std::unique_ptr<Input> input(new Input(path, dialect, console));
  if (path != "-") input->file_.open(path, std::ios::binary);
  if (!input->in_) return Invalid("%s: %s", path, std::strerror(errno));
  std::error_code error;
  const uintmax_t size = std::filesystem::file_size(path == "-" ? "/dev/stdin" : path, error);
  if (!error) input->size_ = size;
  return input;
}

std::optional<double> Input::share_read() {
  if (!in_) return 1;
  if (size_ == 0) return std::nullopt;
  return static_cast<double>(in_.tellg()) / static_cast<double>(size_);
}

}  // namespace warpcalc::cli
