#include "client/cli/text/scan/type.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <limits>
#include <optional>

#include "client/cli/text/numbers.h"

namespace warpcalc::cli {
namespace {

template <class T>
constexpr ScanType TypeOf(std::string_view name, std::string_view numpy_name) {
  const auto parse = [](std::string_view text, std::string& raw) {
    const std::optional<T> item = ParseNumber<T>(text);
    if (item) raw.append(reinterpret_cast<const char*>(&*item), sizeof(T));
    return item.has_value();
  };
  const auto print = [](const char* raw, std::string& text) {
    T item;
    std::memcpy(&item, raw, sizeof item);
    AppendNumber(item, text);
  };
  const auto is_nan = [](const char* raw) {
    T item;
    std::memcpy(&item, raw, sizeof item);
    return std::isnan(item);
  };
  using Limits = std::numeric_limits<T>;
  const auto lowest = [] { return Limits::has_infinity ? "-inf" : FormatNumber(Limits::lowest()); };
  const auto highest = [] { return Limits::has_infinity ? "inf" : FormatNumber(Limits::max()); };
  return {name, numpy_name, sizeof(T), parse, print, is_nan, lowest, highest};
}

// Each narrow type comes just before its wide one.
constexpr std::array kTypes = {TypeOf<int32_t>("i32", "i4"),  TypeOf<int64_t>("i64", "i8"),
                               TypeOf<uint32_t>("u32", "u4"), TypeOf<uint64_t>("u64", "u8"),
                               TypeOf<float>("f32", "f4"),    TypeOf<double>("f64", "f8")};

}  // namespace

std::span<const ScanType> ScanType::All() { return kTypes; }

const ScanType& ScanType::Named(std::string_view name) {
  return *std::ranges::find(kTypes, name, &ScanType::name);
}

}  // namespace warpcalc::cli
