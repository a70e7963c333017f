#pragma once

#include <istream>
#include <memory>
#include <string>

#include "client/cli/text/errors.h"

struct UConverter;

namespace warpcalc::cli {

// Turns a stream of bytes into UTF-8, a piece at a time.
//
// An `encoding` is any name that ICU knows. Without one, ICU detects UTF-8, UTF-16 or UTF-32 in the
// first piece that is not plain ASCII, and any other text is taken for Windows-1252.
class Decoder {
 public:
  Decoder(std::istream& in, std::string encoding, Notify notify);

  // Appends more text, or returns false at the end. An error follows all the text before the bad
  // byte, and is then returned every time.
  absl::StatusOr<bool> Append(std::string& text);

 private:
  absl::Status Decode(std::string& text);
  absl::Status Open(const std::string& bytes);

  std::istream& in_;
  std::string encoding_;
  Notify notify_;
  std::unique_ptr<UConverter, void (*)(UConverter*)> converter_;  // null while all is ASCII
  bool started_ = false;
  bool ended_ = false;
  absl::Status status_;
};

}  // namespace warpcalc::cli
