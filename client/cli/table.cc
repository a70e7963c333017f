#include "client/cli/table.h"

#include <utility>

namespace warpcalc::cli {

absl::StatusOr<std::unique_ptr<Table>> Table::Open(const std::string& path,
                                                   const std::vector<Column>& columns,
                                                   const Record& result_names, std::ostream& out) {
  absl::StatusOr<LineReader> lines = LineReader::Open(path);
  if (!lines.ok()) return lines.status();
  std::unique_ptr<Table> table(new Table(*std::move(lines), out));
  if (absl::Status status = table->ReadHeader(columns, result_names); !status.ok()) return status;
  return table;
}

absl::Status Table::ReadHeader(const std::vector<Column>& columns, const Record& result_names) {
  Record header;
  if (const absl::StatusOr<bool> read = ReadRecord(lines_, header); !read.ok())
    return read.status();
  for (const Column& column : columns) {
    const absl::StatusOr<size_t> place = FindColumn(lines_, header, column.name);
    if (!place.ok()) return place.status();
    if (*place == header.size() && column.required) {
      std::string names;
      for (const Column& each : columns)
        names += each.required ? (names.empty() ? "" : ",") + each.name : "";
      return lines_.Error("the header has no column " + column.name + "; expected " + names);
    }
    places_.push_back(*place);
  }
  width_ = header.size();
  result_count_ = result_names.size();
  header.insert(header.end(), result_names.begin(), result_names.end());
  AppendCells(header, header_);
  header_ += ",status\n";
  return absl::OkStatus();
}

absl::StatusOr<bool> Table::ReadRow(Skip skip) {
  return cli::ReadRow(lines_, width_, record_, skip);
}

std::string_view Table::cell(size_t index) const {
  return places_[index] < width_ ? Trim(record_[places_[index]]) : std::string_view();
}

void Table::Sent(std::string fault) {
  Pending row{.fault = std::move(fault)};
  AppendCells(record_, row.cells);
  const std::scoped_lock lock(mutex_);
  pending_.push_back(std::move(row));
}

absl::Status Table::Answer(std::span<const std::string> results, std::string_view fault) {
  std::unique_lock lock(mutex_);
  if (pending_.empty()) return absl::InternalError("the server answered more rows than were sent");
  Pending row = std::move(pending_.front());
  pending_.pop_front();
  lock.unlock();

  if (row.fault.empty()) row.fault = fault;
  std::string& line = row.cells += ',';
  if (row.fault.empty()) {
    AppendCells(results, line);
    line += ",ok";
  } else {
    line.append(result_count_, ',');
    AppendCells({&row.fault, 1}, line);
    ++failed_;
  }
  if (rows_++ == 0) out_ << header_;
  return CheckWritten(out_ << (line += '\n'));
}

absl::StatusOr<uint64_t> Table::Finish() {
  if (!pending_.empty()) return absl::InternalError("the server left rows unanswered");
  if (rows_ == 0) out_ << header_;
  return failed_;
}

}  // namespace warpcalc::cli
