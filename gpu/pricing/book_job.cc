#include "gpu/pricing/book_job.h"

#include <algorithm>
#include <cstring>

#include "gpu/core/bytes.h"

#include "gpu/pricing/shapes.h"

namespace warpcalc::pricing {
namespace {

constexpr uint64_t kArrayAlignment = alignof(double);

template <class T>
bool IsSmall(const Table<T>& table) {
  return table.bytes() <= 32 * kKiB;
}

// Lays out a piece's arrays after its header, in the order in which they are asked for.
class PieceWriter {
 public:
  PieceWriter(std::span<std::byte> input, const TreeSettings& tree, Model model)
      : input_(input), header_{tree, model} {}
  ~PieceWriter() { Store(input_, header_); }

  template <class T>
  T* Add(uint64_t size) {
    const std::span<std::byte> bytes = input_.subspan(end_, size * sizeof(T));
    header_.places[count_++] = {static_cast<uint32_t>(end_), static_cast<uint32_t>(size)};
    end_ += RoundUp(bytes.size(), kArrayAlignment);
    return reinterpret_cast<T*>(bytes.data());
  }

  template <class T>
  void Copy(std::span<const T> values) {
    std::ranges::copy(values, Add<T>(values.size()));
  }

 private:
  std::span<std::byte> input_;
  PieceHeader header_;
  int count_ = 0;
  uint64_t end_ = sizeof(PieceHeader);
};

}  // namespace

Results::Results(uint32_t rows, Question question) : values(rows), statuses(rows), methods(rows) {
  if (question != Question::kGreeks) return;
  for (std::vector<double>& column : greeks) column.resize(rows);
  exercise_now.resize(rows);
}

std::vector<uint32_t> Results::OpenRows() const {
  std::vector<uint32_t> rows;
  for (uint32_t row = 0; row < statuses.size(); ++row) {
    if (statuses[row] == RowStatus::kOpen) rows.push_back(row);
  }
  return rows;
}

uint64_t BookJob::ListBytes(const BookView& book, uint64_t row) {
  uint64_t bytes = 0;
  BookView::Visit(
      book, [](const auto& /*column*/) {},
      [&](const auto& table) { bytes += IsSmall(table) ? 0 : table[row].size_bytes(); });
  return bytes;
}

void BookJob::Add(Range rows, double cost, uint64_t list_bytes) {
  if (runs_.empty() || runs_.back().rows.end() != rows.first)
    runs_.push_back({shape_.units, {rows.first, 0}});
  runs_.back().rows.count += rows.count;
  shape_.units += rows.count;
  cost_ += cost;
  list_bytes_ = std::max(list_bytes_, list_bytes);
}

JobShape BookJob::Shape(DeviceKind /*device*/) const {
  JobShape shape = shape_;
  shape.unit_cost = cost_ / static_cast<double>(shape.units);
  shape.units_per_multiprocessor = LeastRows(shape);
  Extent& input = shape.input;
  input = {sizeof(PieceHeader) + std::size(PieceHeader{}.places) * 2 * kArrayAlignment,
           list_bytes_};
  const auto column = [&](const auto& c) { input.per_unit += c.varies() ? sizeof(c[0]) : 0; };
  BookView::Visit(book_, column, [&](const auto& table) {
    if (IsSmall(table)) {
      input.fixed += table.bytes();
      column(table.choice);
    } else {
      input.per_unit += 2 * sizeof(uint32_t);
    }
  });
  return shape;
}

template <class Function>
void BookJob::ForEachRun(Range range, Function f) const {
  auto run = std::ranges::upper_bound(runs_, range.first, {}, &Run::first_unit) - 1;
  for (uint64_t unit = range.first; unit < range.end(); ++run) {
    const uint64_t skipped = unit - run->first_unit;
    const Range rows{run->rows.first + skipped,
                     std::min(run->rows.count - skipped, range.end() - unit)};
    f(rows, unit - range.first);
    unit += rows.count;
  }
}

void BookJob::Stage(Range range, std::span<std::byte> input) const {
  PieceWriter writer(input, tree_, book_.model);
  const auto column = [&]<class T>(const Column<T>& from) {
    if (!from.varies()) return writer.Copy(from.values);
    T* const to = writer.Add<T>(range.count);
    ForEachRun(range, [&](Range rows, uint64_t at) {
      std::copy_n(&from.values[rows.first], rows.count, to + at);
    });
  };
  BookView::Visit(book_, column, [&]<class T>(const Table<T>& table) {
    if (IsSmall(table)) {
      writer.Copy(table.items);
      writer.Copy(table.ends);
      return column(table.choice);
    }
    const auto for_each_list = [&](auto f) {
      ForEachRun(range, [&](Range rows, uint64_t at) {
        for (uint64_t i = 0; i < rows.count; ++i) f(table[rows.first + i], at + i);
      });
    };
    uint64_t size = 0;
    for_each_list([&](std::span<const T> list, uint64_t /*at*/) { size += list.size(); });
    T* const items = writer.Add<T>(size);
    auto* const ends = writer.Add<uint32_t>(range.count + 1);
    auto* const choice = writer.Add<uint32_t>(range.count);
    ends[0] = 0;
    for_each_list([&](std::span<const T> list, uint64_t at) {
      ends[at + 1] = std::ranges::copy(list, items + ends[at]).out - items;
      choice[at] = at + 1;
    });
  });
}

void BookJob::Collect(Range range, std::span<const std::byte> output) {
  const Question question = QuestionOf({.variant = shape_.variant});
  const OutputLayout layout(question, range.count);
  const auto take = [&]<class T>(uint64_t offset, std::vector<T>& column) {
    ForEachRun(range, [&](Range rows, uint64_t at) {
      std::memcpy(&column[rows.first], &output[offset + at * sizeof(T)], rows.count * sizeof(T));
    });
  };
  take(layout.statuses, results_.statuses);
  if (question == Question::kGreeks) {
    for (int i = 0; i < kGreekCount; ++i) take(layout.greeks * (1 + i), results_.greeks[i]);
    take(layout.exercise_now, results_.exercise_now);
    if (shape_.kernel == &kSlowGrid) return;  // which found the price in an earlier task
  }
  take(0, results_.values);
  take(layout.methods, results_.methods);
}

}  // namespace warpcalc::pricing
