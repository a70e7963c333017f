// A book of options as the columns of a request.
#pragma once

#include "client/cpp/columns.h"
#include "client/cpp/tables.h"
#include "warpcalc/arrays.h"

namespace warpcalc::client {

// A row shares the schedule or curve of the row before it if they are equal.
template <class Table>
bool IsNew(std::span<const Table> tables, size_t row) {
  return row == 0 || (row < tables.size() && tables[row] != tables[row - 1]);
}

// A column of dividend schedules or of curves.
template <class Point, class Request, class Tables>
Column<Request> ColumnOf(const char* name, std::span<const std::vector<Point>> values,
                         Tables* (Request::*field)(), bool required) {
  const auto pack = [=](Chunk chunk, Request& request) {
    Tables& tables = *(request.*field)();
    const auto rows = chunk.Of(values);
    uint32_t place = 0;
    for (size_t row = 0; row < rows.size(); ++row) {
      if (IsNew(rows, row)) place = AddTable(rows[row], tables);
      PlacesOf(tables).Add(place);
    }
  };
  return {name, values.size(), required, pack,
          [=](size_t row) { return IsNew(values, row) ? values[row].size() * sizeof(Point) : 0; }};
}

// Adds the book's columns to a workload's own, and returns how many rows they have.
template <class Request>
absl::StatusOr<size_t> AddBook(const Book& book, std::vector<Column<Request>>& columns) {
  if (!book.rate.empty() && !book.rate_curves.empty())
    return absl::InvalidArgumentError("give either rate or rate_curves");
  if (!book.dividend_yield.empty() && !book.dividend_yield_curves.empty())
    return absl::InvalidArgumentError("give either dividend_yield or dividend_yield_curves");
  internal::VisitColumns<Request>(book,
                                  [&](const char* name, auto values, auto field, bool required) {
                                    columns.push_back(ColumnOf(name, values, field, required));
                                  });
  return CountRows(columns);
}

}  // namespace warpcalc::client
