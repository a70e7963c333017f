#include "server/codecs/scan/scan_items.h"

#include <cmath>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "gpu/core/bytes.h"
#include "gpu/core/error.h"

namespace warpcalc::server {
namespace {

template <class T>
constexpr const char* kListName = std::is_floating_point_v<T> ? "floats"
                                  : std::is_signed_v<T>       ? "ints"
                                                              : "uints";

template <class T>
const auto& ListOf(const v1::Items& items) {
  if constexpr (std::is_floating_point_v<T>) {
    return items.floats();
  } else if constexpr (std::is_signed_v<T>) {
    return items.ints();
  } else {
    return items.uints();
  }
}

template <class T>
auto& MutableListOf(v1::Items& items) {
  if constexpr (std::is_floating_point_v<T>) {
    return *items.mutable_floats();
  } else if constexpr (std::is_signed_v<T>) {
    return *items.mutable_ints();
  } else {
    return *items.mutable_uints();
  }
}

template <class T, class Listed>
bool Fits(Listed value) {
  if constexpr (std::is_floating_point_v<T>) {
    return !std::isfinite(value) || std::isfinite(static_cast<T>(value));
  } else {
    return std::in_range<T>(value);
  }
}

template <class T>
absl::StatusOr<uint64_t> Count(const std::string& field, const v1::Items& items) {
  const auto& list = ListOf<T>(items);
  if (items.ints_size() + items.uints_size() + items.floats_size() != list.size() ||
      (!list.empty() && !items.raw().empty())) {
    return InvalidField(field, "another form, or several",
                        absl::StrCat("either raw or ", kListName<T>, " for this dtype"));
  }
  if (items.raw().size() % sizeof(T) != 0) {
    return InvalidField(field + ".raw", absl::StrCat(items.raw().size(), " bytes"),
                        absl::StrCat("a multiple of ", sizeof(T)));
  }
  for (int i = 0; i < list.size(); ++i) {
    if (Fits<T>(list[i])) continue;
    using Limits = std::numeric_limits<T>;
    return InvalidField(absl::StrFormat("%s.%s[%d]", field, kListName<T>, i), absl::StrCat(list[i]),
                        absl::StrCat(Limits::lowest(), " to ", Limits::max()));
  }
  return list.size() + items.raw().size() / sizeof(T);
}

}  // namespace

absl::StatusOr<uint64_t> CountItems(const std::string& field, const v1::Items& items,
                                    scan::ItemType type) {
  return scan::VisitItemType(type, [&]<class T>(T) { return Count<T>(field, items); });
}

uint64_t SizeOf(const v1::Items& items, scan::ItemType type) {
  return items.raw().size() / BytesOf(type) + items.ints_size() + items.uints_size() +
         items.floats_size();
}

bool AreListed(const v1::Items& items) {
  return !items.ints().empty() || !items.uints().empty() || !items.floats().empty();
}

std::span<const std::byte> ViewOf(const v1::Items& items, scan::ItemType type, Range range,
                                  std::string& packed) {
  const uint64_t bytes = BytesOf(type);
  if (!AreListed(items))
    return std::as_bytes(std::span(items.raw())).subspan(range.first * bytes, range.count * bytes);
  packed.resize(range.count * bytes);
  scan::VisitItemType(type, [&]<class T>(T) {
    for (uint64_t i = 0; i < range.count; ++i) {
      Store(std::as_writable_bytes(std::span(packed)),
            static_cast<T>(ListOf<T>(items)[static_cast<int>(range.first + i)]), i * sizeof(T));
    }
  });
  return std::as_bytes(std::span(packed));
}

void UnpackToList(std::span<const std::byte> packed, scan::ItemType type, v1::Items& items) {
  scan::VisitItemType(type, [&]<class T>(T) {
    auto& list = MutableListOf<T>(items);
    list.Reserve(static_cast<int>(packed.size() / sizeof(T)));
    for (uint64_t at = 0; at < packed.size(); at += sizeof(T)) list.Add(Load<T>(packed, at));
  });
}

}  // namespace warpcalc::server
