#include "client/cli/text/sheet/decoder.h"

#include <unicode/ucnv.h>
#include <unicode/ucsdet.h>
#include <unicode/unistr.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <span>
#include <utility>

#include "client/cli/text/sheet/formats.h"
#include "client/cli/text/words.h"

namespace warpcalc::cli {
namespace {

constexpr size_t kPieceBytes = size_t{64} << 10;

// ICU's confidence in any valid UTF-8, in UTF-16 from its second character, and in a byte order
// mark.
constexpr int kValidUtf8 = 15;
constexpr int kLikely = 30;
constexpr int kCertain = 100;

// The form of Unicode that ICU finds, or else the encoding that was `given`, which yields only to
// certainty. ICU's guesses among the old code pages are too loose for a file of numbers.
std::string Detect(const std::string& bytes, const std::string& given) {
  UErrorCode error = U_ZERO_ERROR;
  const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&error));
  ucsdet_setText(detector.getAlias(), bytes.data(), static_cast<int32_t>(bytes.size()), &error);
  int32_t count = 0;
  const UCharsetMatch** const matches = ucsdet_detectAll(detector.getAlias(), &count, &error);
  for (const UCharsetMatch* match : std::span(matches, count)) {
    std::string name = ucsdet_getName(match, &error);
    const int least = !given.empty() ? kCertain : name == "UTF-8" ? kValidUtf8 : kLikely;
    if (name.starts_with("UTF") && ucsdet_getConfidence(match, &error) >= least) return name;
  }
  return given;
}

}  // namespace

Decoder::Decoder(std::istream& in, std::string encoding, Notify notify)
    : in_(in),
      encoding_(std::move(encoding)),
      notify_(std::move(notify)),
      converter_(nullptr, ucnv_close) {}

absl::StatusOr<bool> Decoder::Append(std::string& text) {
  const size_t before = text.size();
  while (status_.ok() && !ended_ && text.size() == before) status_ = Decode(text);
  if (const size_t zero = text.find('\0', before); zero != std::string::npos) {
    text.resize(zero);
    status_ = Invalid("text cannot hold a zero byte; if the file is text, give its --encoding");
  }
  if (text.size() > before) return true;
  WARPCALC_TRY(status_);
  return false;
}

absl::Status Decoder::Decode(std::string& text) {
  std::string bytes(kPieceBytes, '\0');
  bytes.resize(in_.read(bytes.data(), kPieceBytes).gcount());
  if (in_.bad()) return Invalid("%s", std::strerror(errno));
  ended_ = !in_;
  const bool first = !std::exchange(started_, true);
  if (first) WARPCALC_TRY(RefuseOtherFormat(bytes));
  if (encoding_.empty() && AllAscii(bytes) && bytes.find('\0') == std::string::npos) {
    text += bytes;
    return absl::OkStatus();
  }
  if (converter_ == nullptr) WARPCALC_TRY(Open(bytes));

  std::u16string units(2 * kPieceBytes, u'\0');
  char16_t* end = units.data();
  const char* from = bytes.data();
  UErrorCode error = U_ZERO_ERROR;
  ucnv_toUnicode(converter_.get(), &end, end + units.size(), &from, from + bytes.size(), nullptr,
                 ended_ ? 1 : 0, &error);
  const char16_t* const start = &units[first && units[0] == u'\uFEFF' ? 1 : 0];
  icu::UnicodeString(start, static_cast<int32_t>(end - start)).toUTF8String(text);
  if (error <= U_ZERO_ERROR) return absl::OkStatus();
  return Invalid("this is not valid %s; give the file's --encoding", encoding_);
}

absl::Status Decoder::Open(const std::string& bytes) {
  // What follows the piece shows whether its last byte starts a longer character.
  const int next = in_.peek();
  encoding_ = Detect(bytes + (next == EOF ? '\n' : static_cast<char>(next)), encoding_);
  if (encoding_.empty()) {
    encoding_ = "windows-1252";
    notify_("this is not UTF-8, so it is read as Windows-1252; --encoding names another");
  }
  UErrorCode error = U_ZERO_ERROR;
  converter_.reset(ucnv_open(encoding_.c_str(), &error));
  ucnv_setToUCallBack(converter_.get(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &error);
  if (converter_ != nullptr) return absl::OkStatus();
  return Invalid("--encoding: got %s, expected a name such as cp1251 or utf-16le",
                 Quote(encoding_));
}

}  // namespace warpcalc::cli
