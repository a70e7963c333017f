#include "gpu/scan/progress.h"

#include <algorithm>
#include <utility>

#include "gpu/core/bytes.h"
#include "gpu/core/error.h"
#include "gpu/core/sizes.h"
#include "gpu/scan/order.h"

namespace warpcalc::scan {
namespace {

constexpr uint8_t kVersion = 2;
constexpr uint64_t kVersionOneCarryBytes = 24;

void Append(std::span<const std::byte> bytes, std::string& token) {
  token.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
}

template <class... Values>
void AppendValues(std::string& token, const Values&... values) {
  (Append(std::as_bytes(std::span(&values, 1)), token), ...);
}

std::string PrefixOf(uint8_t version, const Settings& s) {
  std::string prefix;
  AppendValues(prefix, version, s.op, s.type, s.exclusive, s.reverse, s.wrap, s.widen,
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

// Turns version 1's pairs of floats into pairs of doubles. If they then fill a tile, that tile goes
// into the carry.
void WidenLinearItems(const Settings& settings, Progress& progress) {
  using Op = Linear<float>;
  constexpr uint64_t kRunItems = kRunBytes / sizeof(Op::Item);
  constexpr uint64_t kTileItems = kTileBytes / sizeof(Op::Item);
  const auto item_at = [](std::span<const std::byte> pairs, uint64_t i) {
    const auto [b, a] = Load<std::array<float, 2>>(pairs, i * 2 * sizeof(float));
    return Op::Item{b, a};
  };
  Store(progress.delayed, item_at(progress.delayed, 0));

  const std::vector<std::byte> pairs = std::exchange(progress.open_tile, {});
  std::vector<uint64_t> heads;
  for (const uint64_t word : progress.heads)
    heads.insert(heads.end(), {word % (1 << kRunItems), word >> kRunItems});
  const uint64_t count = pairs.size() / (2 * sizeof(float));
  const uint64_t closed = count - count % kTileItems;

  auto total = progress.carry.As<Affine>();
  for (uint64_t i = 0; i < closed; ++i) {
    if (!heads.empty() && (heads[i / kRunItems] >> i % kRunItems & 1) != 0)
      total = StartOf(settings).As<Affine>();
    total = Op::Take(total, item_at(pairs, i));
  }
  progress.carry = AnyTotal::Of(total);

  progress.open_tile.resize((count - closed) * sizeof(Op::Item));
  for (uint64_t i = closed; i < count; ++i)
    Store(progress.open_tile, item_at(pairs, i), (i - closed) * sizeof(Op::Item));
  if (heads.empty()) return;
  heads.resize(DivideRoundingUp(count, kRunItems));
  progress.heads.assign(heads.begin() + (closed == 0 ? 0 : kRunsPerTile), heads.end());
}

}  // namespace

AnyTotal StartOf(const Settings& settings) {
  return VisitOperator(settings.variant(), [&]<class Op>(Op) {
    return AnyTotal::Of(Op::Lift(settings.initial     ? Load<typename Op::Value>(*settings.initial)
                                 : settings.exclusive ? Op::kEmpty
                                                      : Op::kNeutral));
  });
}

std::string ToToken(const Settings& settings, const Progress& progress) {
  std::string token = PrefixOf(kVersion, settings);
  AppendValues(token, progress.position, progress.carry, progress.delayed, progress.at_head);
  Append(progress.open_tile, token);
  Append(std::as_bytes(std::span(progress.heads)), token);
  AppendValues(token, Hash(std::as_bytes(std::span(token))));
  return token;
}

absl::StatusOr<Progress> FromToken(const Settings& settings, std::span<const std::byte> token) {
  const bool is_version_one = !token.empty() && token[0] == std::byte{1};
  const std::string prefix = PrefixOf(is_version_one ? 1 : kVersion, settings);
  Progress progress;
  const uint64_t carry_bytes = is_version_one ? kVersionOneCarryBytes : sizeof progress.carry;
  const uint64_t fixed =
      prefix.size() + 2 * sizeof(uint64_t) + carry_bytes + sizeof progress.delayed + 1;
  if (token.size() < fixed || token.size() > fixed + 2 * kTileBytes) return Refuse("a damaged one");
  const auto hash = Load<uint64_t>(token.last(sizeof(uint64_t)));
  token = token.first(token.size() - sizeof hash);
  if (hash != Hash(token)) return Refuse("a damaged one");
  if (token[0] > std::byte{kVersion}) return Refuse("one from a later release");
  if (!std::ranges::equal(token.first(prefix.size()), std::as_bytes(std::span(prefix))))
    return Refuse("one for other settings");

  token = token.subspan(prefix.size());
  progress.position = TakeValue<uint64_t>(token);
  std::memcpy(&progress.carry, token.data(), carry_bytes);
  token = token.subspan(carry_bytes);
  progress.delayed = TakeValue<decltype(progress.delayed)>(token);
  progress.at_head = TakeValue<uint8_t>(token) != 0;
  const bool has_float_pairs = is_version_one && settings.op == Operator::kLinear &&
                               settings.result_type() == ItemType::kF32;
  const uint64_t item_bytes = has_float_pairs ? 2 * sizeof(float) : KernelItemBytes(settings);
  const uint64_t run_items = kRunBytes / item_bytes;
  const uint64_t open_items = progress.position % (run_items * kRunsPerTile);
  const uint64_t open_bytes = open_items * item_bytes;
  const uint64_t head_bytes = DivideRoundingUp(open_items, run_items) * sizeof(uint64_t);
  if (progress.position > INT64_MAX ||
      (token.size() != open_bytes && token.size() != open_bytes + head_bytes))
    return Refuse("a damaged one");
  progress.open_tile.assign(token.begin(), token.subspan(open_bytes).begin());
  for (token = token.subspan(open_bytes); !token.empty();) {
    const uint64_t items = std::min(open_items - progress.heads.size() * run_items, run_items);
    progress.heads.push_back(TakeValue<uint64_t>(token) & UINT64_MAX >> (64 - items));
  }
  if (has_float_pairs) WidenLinearItems(settings, progress);
  return progress;
}

}  // namespace warpcalc::scan
