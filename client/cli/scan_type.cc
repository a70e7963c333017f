#include "client/cli/scan_type.h"

#include <array>
#include <cstring>

#include "client/cli/numbers.h"

namespace warpcalc::cli {
namespace {

template <class T>
constexpr ScanType TypeOf(v1::DataType dtype, std::string_view name, std::string_view numpy_name) {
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
  return {dtype, name, numpy_name, sizeof(T), parse, print};
}

// In the enum's order, where each narrow type comes just before its wide one.
constexpr std::array kTypes = {TypeOf<int32_t>(v1::DATA_TYPE_I32, "i32", "i4"),
                               TypeOf<int64_t>(v1::DATA_TYPE_I64, "i64", "i8"),
                               TypeOf<uint32_t>(v1::DATA_TYPE_U32, "u32", "u4"),
                               TypeOf<uint64_t>(v1::DATA_TYPE_U64, "u64", "u8"),
                               TypeOf<float>(v1::DATA_TYPE_F32, "f32", "f4"),
                               TypeOf<double>(v1::DATA_TYPE_F64, "f64", "f8")};

}  // namespace

std::span<const ScanType> ScanType::All() { return kTypes; }

}  // namespace warpcalc::cli
