#include "client/cli/text/decoder.h"

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <utility>

#include "client/cli/text/words.h"

namespace warpcalc::cli {
namespace {

using namespace std::string_view_literals;

constexpr size_t kPieceBytes = size_t{64} << 10;
constexpr size_t kLongestCharacter = 4;

using Signature = std::pair<std::string_view, const char*>;

constexpr Signature kByteOrderMarks[] = {{"\xEF\xBB\xBF", "UTF-8"},
                                         {"\xFF\xFE\0\0"sv, "UTF-32LE"},
                                         {"\0\0\xFE\xFF"sv, "UTF-32BE"},
                                         {"\xFF\xFE", "UTF-16LE"},
                                         {"\xFE\xFF", "UTF-16BE"}};

constexpr Signature kNotText[] = {{"PK\3\4", "a workbook or a zip archive; save the sheet as CSV"},
                                  {"\xD0\xCF\x11\xE0", "a workbook; save the sheet as CSV"},
                                  {"\x1F\x8B", "compressed; pipe it through gunzip"},
                                  {"\x93NUMPY", "a NumPy array, which scan reads as FILE.npy"}};

}  // namespace

Decoder::Decoder(std::istream& in, std::string encoding, Notify notify)
    : in_(in), encoding_(std::move(encoding)), notify_(std::move(notify)) {}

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
  const size_t held = bytes_.size();
  bytes_.resize(held + kPieceBytes);
  in_.read(&bytes_[held], kPieceBytes);
  bytes_.resize(held + in_.gcount());
  if (in_.bad()) return Invalid("%s", std::strerror(errno));
  ended_ = !in_;
  if (!std::exchange(started_, true)) WARPCALC_TRY(Recognise());

  if (converter_ == nullptr) {
    const size_t ascii = AllAscii(bytes_)
                             ? bytes_.size()
                             : std::ranges::find_if_not(bytes_, IsAscii) - bytes_.begin();
    text.append(bytes_, 0, ascii);
    bytes_.erase(0, ascii);
    if (bytes_.empty() || (bytes_.size() < kLongestCharacter && !ended_)) return absl::OkStatus();
    WARPCALC_TRY(Use("UTF-8"));
    const size_t before = text.size();
    Convert(text);
    if (text.size() == before) {
      WARPCALC_TRY(Use("CP1252"));
      notify_("this is not UTF-8, so it is read as Windows-1252; --encoding names another");
    }
  }
  const int error = Convert(text);
  if (error == 0 || (error == EINVAL && !ended_)) return absl::OkStatus();
  return Invalid("this is not valid %s; give the file's --encoding", encoding_);
}

absl::Status Decoder::Recognise() {
  for (const auto& [start, what] : kNotText) {
    if (bytes_.starts_with(start)) return Invalid("this is %s", what);
  }
  for (const auto& [mark, encoding] : kByteOrderMarks) {
    if (!bytes_.starts_with(mark)) continue;
    bytes_.erase(0, mark.size());
    return Use(encoding);
  }
  if (!encoding_.empty()) return Use(encoding_);
  if (bytes_.size() >= 2 && (bytes_[0] == 0) != (bytes_[1] == 0))
    return Use(bytes_[0] == 0 ? "UTF-16BE" : "UTF-16LE");
  return absl::OkStatus();
}

absl::Status Decoder::Use(const std::string& encoding) {
  encoding_ = encoding;
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<intptr_t>(converter) == -1) {
    return Invalid(
        "this system cannot read the encoding %s; give an --encoding that `iconv -l` lists, "
        "install the C library's gconv modules, or save the file as UTF-8",
        Quote(encoding));
  }
  converter_.reset(converter);
  return absl::OkStatus();
}

int Decoder::Convert(std::string& text) {
  char* from = bytes_.data();
  size_t left = bytes_.size();
  int error = E2BIG;
  while (error == E2BIG) {
    size_t room = left + 16 * kLongestCharacter;
    text.resize(text.size() + room);
    char* to = &text[text.size() - room];
    error = iconv(converter_.get(), &from, &left, &to, &room) == SIZE_MAX ? errno : 0;
    text.resize(text.size() - room);
  }
  bytes_.erase(0, bytes_.size() - left);
  return error;
}

}  // namespace warpcalc::cli
