// The numbers that a plan's steps read and write.
#pragma once

#include <algorithm>

#include "gpu/bigint/rows.h"

namespace warpcalc::bigint {

enum class Region : uint8_t { kInput, kOutput, kScratch };

// A step may do the same to many numbers of one row, such as the nodes on a level of a tree. This
// is the row's memory as the threads of one such item see it.
struct Item : RowMemory {
  uint32_t index = 0;
};

// Words of a row's memory, read as one number for each item. A lone number serves every item.
struct Number {
  Region region = Region::kScratch;
  bool inverted = false;  // every word up to size() is complemented
  uint32_t offset = 0;
  uint32_t count = 0;
  uint32_t zeros = 0;  // words below the stored ones
  uint32_t items = 1;
  uint32_t stride = 0;  // from item to item; 0 if there is one

  WARPCALC_HD uint32_t size() const { return zeros + count; }

  // Zero beyond either end.
  WARPCALC_HD uint32_t Word(const Item& item, uint32_t index) const {
    if (index >= size()) return 0;
    const uint32_t* const words =
        region == Region::kInput ? item.input + Start(item) : Writable(item);
    const uint32_t word = index < zeros ? 0 : words[index - zeros];
    return inverted ? ~word : word;
  }

  WARPCALC_HD uint32_t* Writable(const Item& item) const {
    return (region == Region::kOutput ? item.output : item.scratch) + Start(item);
  }

  WARPCALC_HD uint32_t Start(const Item& item) const { return offset + item.index * stride; }
};

// The rest are other views of the same memory.

// At most `count` words, from word `first` on.
inline Number Portion(Number x, uint32_t first, uint32_t count = UINT32_MAX) {
  first = std::min(first, x.size());
  count = std::min(count, x.size() - first);
  const uint32_t skipped_zeros = std::min(first, x.zeros);
  x.offset += first - skipped_zeros;
  x.zeros = std::min(x.zeros - skipped_zeros, count);
  x.count = count - x.zeros;
  return x;
}

// With so many zero words below it.
inline Number Raised(Number x, uint32_t words) {
  x.zeros += words;
  return x;
}

// Without those.
inline Number Stored(const Number& x) { return Portion(x, x.zeros); }

// The top `count` words, with zeros below if there are fewer.
inline Number Top(const Number& x, uint32_t count) {
  return count <= x.size() ? Portion(x, x.size() - count) : Raised(x, count - x.size());
}

inline Number Inverted(Number x) {
  x.inverted = true;
  return x;
}

// So many items, from `first` on and `apart` apart.
inline Number Items(Number x, uint32_t first, uint32_t items, uint32_t apart = 1) {
  x.offset += first * x.stride;
  x.items = items;
  x.stride = items == 1 ? 0 : x.stride * apart;
  return x;
}

// The first (0) or the second (1) of each whole pair of items.
inline Number OfPairs(const Number& x, uint32_t which) { return Items(x, which, x.items / 2, 2); }

// Items of `words` each, end to end from the start of `home`.
inline Number Packed(const Number& home, uint32_t words, uint32_t items) {
  return Items({.region = home.region, .offset = home.offset, .count = words, .stride = words}, 0,
               items);
}

}  // namespace warpcalc::bigint
