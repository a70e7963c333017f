#include "client/cli/files.h"

#include <unistd.h>

#include <cstring>
#include <iostream>

#include "absl/strings/str_format.h"

namespace warpcalc::cli {

absl::StatusOr<LineReader> LineReader::Open(const std::string& path) {
  LineReader reader;
  reader.name_ = path == "-" ? "standard input" : path;
  if (path == "-") return reader;
  reader.file_ = std::make_unique<std::ifstream>(path, std::ios::binary);
  if (!*reader.file_) return absl::InvalidArgumentError(path + ": " + std::strerror(errno));
  return reader;
}

absl::StatusOr<bool> LineReader::Read(std::string& line) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  std::istream& in = file_ != nullptr ? *file_ : std::cin;
  if (!std::getline(in, line)) {
    if (in.bad()) return absl::InvalidArgumentError(name_ + ": " + std::strerror(errno));
    return false;
  }
  if (++line_ == 1 && line.starts_with(kByteOrderMark)) line.erase(0, kByteOrderMark.size());
  if (line.ends_with('\r')) line.pop_back();
  if (line.find('\0') != std::string::npos)
    return Error("this is not UTF-8 text; save it as UTF-8");
  if (line.find('\r') != std::string::npos)
    return Error("a line ends in CR alone; save it with LF or CRLF");
  return true;
}

absl::Status LineReader::Error(std::string_view message) const {
  return absl::InvalidArgumentError(absl::StrFormat("%s, line %d: %s", name_, line_, message));
}

absl::Status CheckWritten(const std::ostream& out) {
  if (out) return absl::OkStatus();
  return absl::DataLossError(std::string("cannot write the results: ") + std::strerror(errno));
}

Output::~Output() {
  std::error_code ignored;
  if (!draft_.empty()) std::filesystem::remove(draft_, ignored);
}

absl::Status Output::Open(const std::string& path) {
  if (path.empty() || path == "-") return absl::OkStatus();
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(path, error);
  path_ = path;
  // A device or a pipe cannot be replaced, and a link's target is replaced in its stead.
  if (is_regular_file(status)) path_ = std::filesystem::canonical(path);
  if (is_regular_file(status) || !exists(status))
    draft_ = absl::StrFormat("%s.%d.part", path_.string(), getpid());
  file_.open(draft_.empty() ? path_ : draft_, std::ios::binary);
  if (!file_) return absl::InvalidArgumentError(path + ": " + std::strerror(errno));
  if (is_regular_file(status)) std::filesystem::permissions(draft_, status.permissions(), error);
  return absl::OkStatus();
}

std::ostream& Output::stream() { return path_.empty() ? std::cout : file_; }

absl::Status Output::Commit() {
  if (absl::Status status = CheckWritten(stream().flush()); !status.ok()) return status;
  std::error_code error;
  if (!draft_.empty()) std::filesystem::rename(draft_, path_, error);
  if (error) return absl::DataLossError(path_.string() + ": " + error.message());
  return absl::OkStatus();
}

}  // namespace warpcalc::cli
