#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <ostream>

#include "client/cli/csv.h"

namespace warpcalc::cli {

// A CSV file that comes out again with results and a status appended to each row. One thread reads
// rows and sends them while another answers them in order, so only the rows in flight are held.
class Table {
 public:
  struct Column {
    std::string name;
    bool required = true;
  };

  // Reads the header, which must have the required columns, in any order and letter case.
  static absl::StatusOr<std::unique_ptr<Table>> Open(const std::string& path,
                                                     const std::vector<Column>& columns,
                                                     const Record& result_names, std::ostream& out);

  // The sending thread. Reads a row, or returns false after the last.
  absl::StatusOr<bool> ReadRow(Skip skip = Skip::kBlankRows);
  // The row's cell in the index-th of Open's columns, trimmed; empty if the file lacks the column.
  std::string_view cell(size_t index) const;
  absl::Status Error(std::string_view message) const { return lines_.Error(message); }
  // Notes that the row has been sent. A `fault` found on this side overrides the server's answer.
  void Sent(std::string fault = "");

  // The answering thread. An empty `fault` means success; otherwise the results are left blank.
  absl::Status Answer(std::span<const std::string> results, std::string_view fault);
  // Once the call is over: how many rows failed.
  absl::StatusOr<uint64_t> Finish();

  uint64_t rows() const { return rows_; }

 private:
  struct Pending {
    std::string cells;
    std::string fault;
  };

  Table(LineReader lines, std::ostream& out) : lines_(std::move(lines)), out_(out) {}
  absl::Status ReadHeader(const std::vector<Column>& columns, const Record& result_names);

  LineReader lines_;
  std::vector<size_t> places_;  // of Open's columns in a record
  size_t width_ = 0;
  Record record_;

  std::mutex mutex_;  // guards pending_
  std::deque<Pending> pending_;

  std::ostream& out_;
  std::string header_;  // written with the first answer, so a refused call prints nothing
  size_t result_count_ = 0;
  uint64_t rows_ = 0;
  uint64_t failed_ = 0;
};

}  // namespace warpcalc::cli
