#include "client/cli/text/scan/npy.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "client/cli/text/numbers.h"
#include "client/cli/text/words.h"

namespace warpcalc::cli {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr size_t kMostDimensions = 64;
constexpr std::pair<std::string_view, std::string_view> kWidenings[] = {
    {"b1 i1 i2", "i64"}, {"u1 u2", "u64"}, {"f2", "f32"}};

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

const ScanType* TypeFor(std::string_view numpy_name) {
  for (const auto& [shorter, name] : kWidenings) {
    if (IsAmong(numpy_name, shorter)) return &ScanType::Named(name);
  }
  const auto found = std::ranges::find(ScanType::All(), numpy_name, &ScanType::numpy_name);
  return found == ScanType::All().end() ? nullptr : &*found;
}

float FromHalf(uint64_t bits) {
  const int exponent = static_cast<int>(bits >> 10 & 31);
  const auto fraction = static_cast<float>(bits & 1023);
  float size =
      exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
  if (exponent == 31) size = fraction == 0 ? INFINITY : NAN;
  return bits >> 15 == 0 ? size : -size;
}

}  // namespace

void NpyHeader::Unpack(std::string& items) const {
  for (size_t at = 0; big_endian && at < items.size(); at += stored_bytes)
    std::ranges::reverse(std::span(items).subspan(at, stored_bytes));
  if (stored_bytes == type->bytes) return;
  const uint64_t sign = type->name == "i64" ? uint64_t{1} << (8 * stored_bytes - 1) : 0;
  std::string wide;
  const auto append = [&](auto item) { wide.append(reinterpret_cast<char*>(&item), sizeof item); };
  for (size_t at = 0; at < items.size(); at += stored_bytes) {
    uint64_t bits = 0;
    std::memcpy(&bits, &items[at], stored_bytes);
    type->is_float() ? append(FromHalf(bits)) : append((bits ^ sign) - sign);
  }
  items = std::move(wide);
}

uint64_t NpyHeader::PlaceOf(uint64_t index) const {
  uint64_t place = 0;
  for (auto size = shape.rbegin(); size != shape.rend(); index /= *size++)
    place = place * *size + index % *size;
  return place;
}

absl::StatusOr<NpyHeader> ReadNpyHeader(std::istream& in) {
  const absl::StatusOr<std::string> dictionary = ReadDictionary(in);
  if (!dictionary.ok()) return dictionary.status();
  NpyHeader header;
  const std::string_view type = ValueOf(*dictionary, "'descr':'", '\'');
  header.big_endian = type.starts_with('>');
  if (type.size() == 3 && std::string_view("<>|").find(type[0]) != std::string_view::npos) {
    header.type = TypeFor(type.substr(1));
    header.stored_bytes = type[2] - '0';
  }
  if (header.type == nullptr)
    return absl::InvalidArgumentError(
        "its dtype must be bool, or integers or floats of 64 bits at most");

  const std::vector<std::string> sizes =
      absl::StrSplit(std::string(ValueOf(*dictionary, "'shape':(", ')')), ',', absl::SkipEmpty());
  for (const std::string& text : sizes) {
    const std::optional<uint64_t> size = ParseNumber<uint64_t>(text);
    if (!size || sizes.size() > kMostDimensions || __uint128_t{header.items} * *size >> 60 != 0)
      return absl::InvalidArgumentError("its shape is damaged");
    header.items *= header.shape.emplace_back(*size);
  }
  header.fortran_order =
      sizes.size() > 1 && !ValueOf(*dictionary, "'fortran_order':", ',').starts_with("False");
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
