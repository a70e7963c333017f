#include "client/cli/text/npy.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "client/cli/text/numbers.h"

namespace warpcalc::cli {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr size_t kMostDimensions = 64;

// What follows a key in a Python dictionary, up to the character that ends it.
std::string_view ValueOf(std::string_view dictionary, std::string_view opening, char end) {
  const size_t start = dictionary.find(opening);
  if (start == std::string_view::npos) return "?";
  dictionary.remove_prefix(start + opening.size());
  return dictionary.substr(0, dictionary.find(end));
}

absl::StatusOr<std::string> ReadDictionary(std::istream& in) {
  std::array<char, kMagic.size() + 2> start{};
  uint32_t length = 0;
  in.read(start.data(), start.size());
  const char version = start[kMagic.size()];
  in.read(reinterpret_cast<char*>(&length), version == 1 ? 2 : 4);
  std::string text(std::min<uint32_t>(length, UINT16_MAX), ' ');
  in.read(text.data(), std::ssize(text));
  if (!in || !std::ranges::equal(std::span(start).first(kMagic.size()), kMagic) || version < 1 ||
      version > 3 || length != text.size()) {
    return absl::InvalidArgumentError("this is not a .npy file");
  }
  std::erase(text, ' ');
  std::ranges::replace(text, '"', '\'');
  return text;
}

}  // namespace

absl::StatusOr<NpyHeader> ReadNpyHeader(std::istream& in) {
  const absl::StatusOr<std::string> dictionary = ReadDictionary(in);
  if (!dictionary.ok()) return dictionary.status();
  NpyHeader header;
  const std::string_view type = ValueOf(*dictionary, "'descr':'", '\'');
  header.big_endian = type.starts_with('>');
  for (const ScanType& each : ScanType::All()) {
    if ((header.big_endian || type.starts_with('<')) && type.substr(1) == each.numpy_name)
      header.type = &each;
  }
  if (header.type == nullptr)
    return absl::InvalidArgumentError("its dtype must be a 32-bit or 64-bit integer or float");

  const std::vector<std::string> sizes =
      absl::StrSplit(std::string(ValueOf(*dictionary, "'shape':(", ')')), ',', absl::SkipEmpty());
  for (const std::string& text : sizes) {
    const std::optional<uint64_t> size = ParseNumber<uint64_t>(text);
    if (!size || sizes.size() > kMostDimensions || __uint128_t{header.items} * *size >> 60 != 0)
      return absl::InvalidArgumentError("its shape is damaged");
    header.items *= header.shape.emplace_back(*size);
  }
  if (sizes.size() > 1 && !ValueOf(*dictionary, "'fortran_order':", ',').starts_with("False"))
    return absl::InvalidArgumentError("it is in Fortran order; save numpy.ascontiguousarray of it");
  return header;
}

std::string FormatNpyHeader(const ScanType& type, std::span<const uint64_t> shape) {
  constexpr size_t kAlignment = 128;
  std::string header = std::string(kMagic) + std::string("\1\0..", 4) + "{'descr': '<" +
                       std::string(type.numpy_name) + "', 'fortran_order': False, 'shape': (";
  for (const uint64_t size : shape) absl::StrAppend(&header, size, ",");
  header += ")}";
  header.resize(header.size() / kAlignment * kAlignment + kAlignment, ' ');
  header.back() = '\n';
  const size_t length = header.size() - (kMagic.size() + 4);
  header[kMagic.size() + 2] = static_cast<char>(length % 256);
  header[kMagic.size() + 3] = static_cast<char>(length / 256);
  return header;
}

}  // namespace warpcalc::cli
