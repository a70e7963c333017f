#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "client/cli/io/printer.h"
#include "client/cli/io/spool.h"
#include "client/cli/text/sheet/sheet.h"

namespace warpcalc::cli {

// A sheet's rows, printed again with results appended. One thread keeps rows as it sends them while
// another answers them in order.
class Echo {
 public:
  struct Columns {
    Record results;
    bool status = true;  // follows them, with "ok" or why the row failed
    bool big_integers = false;
    std::optional<size_t> text;  // the place among the results of one that is no number
    std::string_view keeping;    // a fault whose row has its results all the same
  };

  // The sheet's header has been read.
  Echo(Sheet& sheet, Columns columns, Output& output);

  const Columns& columns() const { return columns_; }

  // The sending thread. Keeps the sheet's row. A `fault` found here overrides the server's answer.
  void Keep(std::string_view fault = "");
  // Whether the rows kept since the last Seal are enough for one chunk.
  bool full() const;
  // Hands those rows to the answering thread, before their chunk is sent.
  absl::Status Seal();

  // The answering thread. An empty `fault` means success; any other but `keeping` leaves the
  // results blank.
  absl::Status Answer(std::span<const std::string> results, std::string_view fault = "");
  absl::Status Flush() { return printer_.Flush(); }
  // Once the stream has ended. Returns how many rows failed, and tells the console of the first.
  absl::StatusOr<uint64_t> Finish(Console& console);

 private:
  // In a block, each row is one of these, then its cells as they will be printed, then its fault.
  struct Kept {
    uint64_t line;
    size_t cell_bytes;
    size_t fault_bytes;
  };

  Sheet& sheet_;
  const Columns columns_;
  const size_t width_;
  Printer printer_;
  std::string filling_;
  Spool blocks_;
  std::string block_;
  std::string_view unanswered_;  // in block_
  std::string row_;
  uint64_t failed_ = 0;
  std::string first_failure_;
};

}  // namespace warpcalc::cli
