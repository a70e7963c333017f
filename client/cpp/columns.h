// Cuts the columns of a row-wise workload into chunks, and gathers the columns of its replies.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "warpcalc/client.h"

namespace warpcalc::client {

// A chunk is the rows that go to a server in one call.
struct Chunk {
  static constexpr size_t kMostRows = 32'768;
  static constexpr size_t kEnoughBytes = size_t{2} << 20;  // of the values that vary in size

  // The column's values for these rows. One value stands for all.
  template <class T>
  std::span<const T> Of(std::span<const T> column) const {
    return column.size() <= 1 ? column : column.subspan(first, rows);
  }

  size_t first = 0;
  size_t rows = 0;
};

// One of a caller's columns, and its way into a request.
template <class Request>
struct Column {
  const char* name = nullptr;
  size_t size = 0;
  bool required = true;
  std::function<void(Chunk, Request&)> pack;
  std::function<size_t(size_t row)> bytes_of;  // only if its values vary in size
};

// Given each row of a chunk in turn, says whether the chunk should end after it.
using EndsChunk = std::function<bool(size_t row)>;

// A column of numbers or enums. `field` is an accessor such as &v1::PriceRequest::mutable_spot.
template <class T, class Request, class Number>
Column<Request> ColumnOf(const char* name, std::span<const T> values,
                         google::protobuf::RepeatedField<Number>* (Request::*field)(),
                         bool required = true) {
  return {name, values.size(), required, [=](Chunk chunk, Request& request) {
            (request.*field)()->Add(chunk.Of(values).begin(), chunk.Of(values).end());
          }};
}

// There are no rows only if every required column is empty.
template <class Request>
absl::StatusOr<size_t> CountRows(const std::vector<Column<Request>>& columns) {
  const auto& longest = *std::ranges::max_element(columns, {}, &Column<Request>::size);
  for (const Column<Request>& column : columns) {
    if (column.size == longest.size || column.size == 1 || (column.size == 0 && !column.required))
      continue;
    return absl::InvalidArgumentError(std::string(column.name) + ": got " +
                                      std::to_string(column.size) + " values, expected 1, or " +
                                      std::to_string(longest.size) + " as in " + longest.name);
  }
  return longest.size;
}

// The chunk that starts at row `first`, of `rows` in all.
template <class Request>
Chunk ChunkAt(const std::vector<Column<Request>>& columns, size_t first, size_t rows,
              const EndsChunk& ends = {}) {
  const size_t most = std::min(Chunk::kMostRows, rows - first);
  std::vector<const Column<Request>*> varying;
  for (const Column<Request>& column : columns) {
    if (column.bytes_of && column.size > 0) varying.push_back(&column);
  }
  Chunk chunk{first, 0};
  for (size_t bytes = 0; chunk.rows < most && bytes < Chunk::kEnoughBytes; ++chunk.rows) {
    for (const auto* column : varying) bytes += column->bytes_of(first + chunk.rows);
    if (ends && ends(first + chunk.rows)) return {first, chunk.rows + 1};
  }
  return chunk;
}

// The source of a stream, which gives `rows` rows a chunk at a time. Each request is a copy of
// `settings` with the chunk's columns added.
template <class Request>
Source<Request> InChunks(std::vector<Column<Request>> columns, size_t rows, Request settings = {},
                         EndsChunk ends = {}) {
  return [columns = std::move(columns), rows, settings = std::move(settings),
          ends = std::move(ends), sent = size_t{0}](Request& request) mutable {
    if (sent == rows) return false;
    const Chunk chunk = ChunkAt(columns, sent, rows, ends);
    sent += chunk.rows;
    request = settings;
    for (const Column<Request>& column : columns) {
      if (column.size > 0) column.pack(chunk, request);
    }
    return true;
  };
}

// Adds a reply's column to the results so far.
template <class From, class T>
void Append(const From& values, std::vector<T>& to) {
  if constexpr (std::is_enum_v<T>) {
    for (const int value : values) to.push_back(static_cast<T>(value));
  } else {
    to.insert(to.end(), values.begin(), values.end());
  }
}

inline void Append(const v1::Usage& more, v1::Usage& total) {
  total.set_device(more.device());
  total.set_queue_seconds(total.queue_seconds() + more.queue_seconds());
  total.set_kernel_seconds(total.kernel_seconds() + more.kernel_seconds());
  total.set_peak_device_bytes(std::max(total.peak_device_bytes(), more.peak_device_bytes()));
}

}  // namespace warpcalc::client
