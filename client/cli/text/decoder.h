#pragma once

#include <iconv.h>

#include <istream>
#include <memory>
#include <string>
#include <type_traits>

#include "client/cli/text/errors.h"

namespace warpcalc::cli {

// Turns a stream of bytes into UTF-8, a piece at a time.
//
// An `encoding` is any name that iconv knows. Without one, a byte-order mark or the zero bytes of
// UTF-16 decide, or else the first character beyond ASCII: UTF-8 if it is valid as that, and
// otherwise Windows-1252. Only UTF-8 works without the C library's gconv modules.
class Decoder {
 public:
  Decoder(std::istream& in, std::string encoding, Notify notify);

  // Appends more text, or returns false at the end. An error follows all the text before the bad
  // byte, and is then returned every time.
  absl::StatusOr<bool> Append(std::string& text);

 private:
  struct Close {
    void operator()(iconv_t converter) const { iconv_close(converter); }
  };

  absl::Status Decode(std::string& text);
  absl::Status Recognise();
  absl::Status Use(const std::string& encoding);
  // Moves bytes_ to the text up to the first bad or unfinished character. Returns iconv's errno.
  int Convert(std::string& text);

  std::istream& in_;
  std::string encoding_;
  Notify notify_;
  std::unique_ptr<std::remove_pointer_t<iconv_t>, Close> converter_;  // null while all is ASCII
  std::string bytes_;                                                 // read, but not yet decoded
  bool started_ = false;
  bool ended_ = false;
  absl::Status status_;
};

}  // namespace warpcalc::cli
