#include "gpu/scan/stretch.h"

#include <algorithm>
#include <utility>

#include "gpu/core/bytes.h"
#include "gpu/core/sizes.h"
#include "gpu/scan/order.h"

namespace warpcalc::scan {
namespace {

template <class T>
using Wide = std::conditional_t<std::is_floating_point_v<T>, double,
                                std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>>;

// Fills every `stride`-th value of `to`. A single value fills them all.
template <class From, class To>
void Spread(std::span<const std::byte> from, bool reverse, uint64_t count, uint64_t stride,
            std::span<std::byte> to) {
  const uint64_t step = from.size() == sizeof(From) ? 0 : sizeof(From);
  for (uint64_t i = 0; i < count; ++i) {
    Store(to, To{Load<From>(from, (reverse ? count - 1 - i : i) * step)}, i * stride * sizeof(To));
  }
}

// Converts values of `type` to their places in the kernel's items.
void Spread(const Settings& settings, ItemType type, std::span<const std::byte> from,
            uint64_t count, std::span<std::byte> to) {
  const bool linear = settings.op == Operator::kLinear;
  VisitItemType(type, [&]<class T>(T) {
    (settings.widen || linear ? Spread<T, Wide<T>> : Spread<T, T>)(from, settings.reverse, count,
                                                                   linear ? 2 : 1, to);
  });
}

// The opposite: takes every `stride`-th value, for the places from the `first`-th of `to` on.
template <class From, class To>
void Gather(std::span<const std::byte> from, bool reverse, uint64_t first, uint64_t stride,
            std::span<std::byte> to) {
  const uint64_t last = to.size() / sizeof(To) - 1;
  for (uint64_t i = first, at = 0; at < from.size(); ++i, at += stride * sizeof(From))
    Store(to, static_cast<To>(Load<From>(from, at)), (reverse ? last - i : i) * sizeof(To));
}

}  // namespace

void MarkHeads(const Settings& settings, const Stretch& stretch, Progress& progress) {
  const uint64_t count = CountOf(settings, stretch);
  const uint64_t open = progress.open_tile.size() / KernelItemBytes(settings);
  const int run_order = std::countr_zero(kRunBytes / KernelItemBytes(settings));
  const uint64_t runs = DivideRoundingUp(open + count, uint64_t{1} << run_order);
  if (!progress.heads.empty()) progress.heads.resize(runs);
  const auto mark = [&](uint64_t index) {
    if (index == count) {
      progress.at_head = true;
      return;
    }
    if (progress.heads.empty()) progress.heads.resize(runs);
    progress.heads[(open + index) >> run_order] |= uint64_t{1}
                                                   << ((open + index) & ((1U << run_order) - 1));
  };

  if (std::exchange(progress.at_head, false)) mark(0);
  for (const uint64_t boundary : stretch.boundaries)
    mark(settings.reverse ? stretch.first + count - boundary : boundary - stretch.first);
  if (const uint64_t length = settings.row_length; length > 0) {
    for (uint64_t i = (length - progress.position % length) % length; i < count;
         i = AddSizes(i, length))
      mark(i);
  }
}

bool IsPlain(const Settings& s) {
  return !s.exclusive && !s.reverse && s.result_type() == s.type && s.op != Operator::kLinear;
}

void Arrange(const Settings& settings, const Stretch& stretch, std::span<const std::byte> neutral,
             Progress& progress, std::vector<std::byte>& items) {
  const uint64_t count = CountOf(settings, stretch);
  const uint64_t item_bytes = KernelItemBytes(settings);
  const uint64_t delay = settings.exclusive ? item_bytes : 0;
  items.resize(delay + count * item_bytes);
  Spread(settings, settings.type, stretch.items, count, std::span(items).subspan(delay));
  if (settings.op == Operator::kLinear && count > 0) {
    Spread(settings, stretch.coefficient_type, stretch.coefficients, count,
           std::span(items).subspan(delay + item_bytes / 2));
  }
  if (!settings.exclusive) return;

  std::copy_n(progress.delayed.begin(), delay, items.begin());
  std::ranges::copy(std::span(items).last(delay), progress.delayed.begin());
  items.resize(count * item_bytes);
  const uint64_t open = progress.open_tile.size();
  for (uint64_t run = 0; run < progress.heads.size(); ++run) {
    for (uint64_t heads = progress.heads[run]; heads != 0; heads &= heads - 1) {
      const uint64_t at = run * kRunBytes + std::countr_zero(heads) * item_bytes;
      if (at >= open) std::ranges::copy(neutral, &items[at - open]);
    }
  }
}

void Deliver(const Settings& settings, const Stretch& stretch, uint64_t first,
             std::span<const std::byte> results) {
  VisitItemType(settings.result_type(), [&]<class T>(T) {
    if (settings.op == Operator::kLinear) {
      Gather<Wide<T>, T>(results, settings.reverse, first, 2, stretch.results);
    } else if (settings.reverse) {
      Gather<T, T>(results, true, first, 1, stretch.results);
    } else {
      std::ranges::copy(results, &stretch.results[first * sizeof(T)]);
    }
  });
}

}  // namespace warpcalc::scan
