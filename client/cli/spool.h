#pragma once

#include <cstdio>
#include <memory>
#include <string>

#include "absl/status/statusor.h"

namespace warpcalc::cli {

// A stack of strings in an unnamed file under TMPDIR.
class Spool {
 public:
  absl::Status Push(const std::string& bytes);
  // False if it is empty.
  absl::StatusOr<bool> Pop(std::string& bytes);

 private:
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  std::unique_ptr<std::FILE, Close> file_;
  off_t size_ = 0;
};

}  // namespace warpcalc::cli
