#include "gpu/scan/progress.h"

#include <algorithm>
#include <utility>

#include "gpu/core/bytes.h"
#include "gpu/core/error.h"
#include "gpu/core/sizes.h"
#include "gpu/scan/order.h"

namespace warpcalc::scan {
namespace {

constexpr uint8_t kVersion = 1;

void Append(std::span<const std::byte> bytes, std::string& token) {
  token.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
}

template <class... Values>
void AppendValues(std::string& token, const Values&... values) {
  (Append(std::as_bytes(std::span(&values, 1)), token), ...);
}

std::string PrefixOf(const Settings& s) {
  std::string prefix;
  AppendValues(prefix, kVersion, s.op, s.type, s.exclusive, s.reverse, s.wrap, s.widen,
               s.initial.has_value(), s.row_length, s.initial.value_or(std::array<std::byte, 8>{}));
  return prefix;
}

uint64_t Hash(std::span<const std::byte> bytes) {
  uint64_t hash = 0xCBF29CE484222325;
  for (const std::byte byte : bytes)
    hash = (hash ^ std::to_integer<uint64_t>(byte)) * 0x100000001B3;
  return hash;
}

template <class T>
T TakeValue(std::span<const std::byte>& bytes) {
  return Load<T>(std::exchange(bytes, bytes.subspan(sizeof(T))));
}

absl::Status Refuse(std::string_view got) {
  return InvalidField("resume_token", got, "one from a reply to a scan with these settings");
}

}  // namespace

std::string ToToken(const Settings& settings, const Progress& progress) {
  std::string token = PrefixOf(settings);
  AppendValues(token, progress.position, progress.carry, progress.delayed, progress.at_head);
  Append(progress.open_tile, token);
  Append(std::as_bytes(std::span(progress.heads)), token);
  AppendValues(token, Hash(std::as_bytes(std::span(token))));
  return token;
}

absl::StatusOr<Progress> FromToken(const Settings& settings, std::span<const std::byte> token) {
  const std::string prefix = PrefixOf(settings);
  Progress progress;
  const uint64_t fixed =
      prefix.size() + 2 * sizeof(uint64_t) + sizeof progress.carry + sizeof progress.delayed + 1;
  if (token.size() < fixed || token.size() > fixed + 2 * kTileBytes) return Refuse("a damaged one");
  const auto hash = Load<uint64_t>(token.last(sizeof(uint64_t)));
  token = token.first(token.size() - sizeof hash);
  if (hash != Hash(token)) return Refuse("a damaged one");
  if (!std::ranges::equal(token.first(prefix.size()), std::as_bytes(std::span(prefix))))
    return Refuse("one for other settings");

  token = token.subspan(prefix.size());
  progress.position = TakeValue<uint64_t>(token);
  progress.carry = TakeValue<AnyTotal>(token);
  progress.delayed = TakeValue<decltype(progress.delayed)>(token);
  progress.at_head = TakeValue<uint8_t>(token) != 0;
  const uint64_t run_items = kRunBytes / KernelItemBytes(settings);
  const uint64_t open_items = progress.position % (run_items * kRunsPerTile);
  const uint64_t open_bytes = open_items * KernelItemBytes(settings);
  const uint64_t head_bytes = DivideRoundingUp(open_items, run_items) * sizeof(uint64_t);
  if (progress.position > INT64_MAX ||
      (token.size() != open_bytes && token.size() != open_bytes + head_bytes))
    return Refuse("a damaged one");
  progress.open_tile.assign(token.begin(), token.subspan(open_bytes).begin());
  for (token = token.subspan(open_bytes); !token.empty();) {
    const uint64_t items = std::min(open_items - progress.heads.size() * run_items, run_items);
    progress.heads.push_back(TakeValue<uint64_t>(token) & UINT64_MAX >> (64 - items));
  }
  return progress;
}

}  // namespace warpcalc::scan
