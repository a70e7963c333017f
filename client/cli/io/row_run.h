#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "client/cli/io/echo.h"
#include "client/cli/io/input.h"
#include "client/cli/io/report.h"

namespace warpcalc::cli {

// A chunk is the rows that go to a server in one call.
inline constexpr size_t kMostRowsInChunk = 32768;

// What every row-wise command does. A stream's source calls Fill, to take the file's rows a chunk
// at a time, and its sink calls Answer, to print them again with their results.
class RowRun {
 public:
  // The file's header has been read. `noun` is what the report calls a row.
  RowRun(Input& input, Echo::Columns columns, std::string noun, Output& output, Console& console)
      : input_(input),
        console_(console),
        echo_(input.sheet(), std::move(columns), output),
        report_(console, std::move(noun)) {}

  // Reads the next chunk, or returns false if no row is left. `reader.Next()` moves to a row, and
  // `chunk.Add(reader)` puts it in the request and returns its fault, if it has one already.
  // `chunk.full()` may end the chunk early.
  template <class Reader, class Chunk>
  absl::StatusOr<bool> Fill(Reader& reader, Chunk& chunk) {
    size_t rows = 0;
    for (; rows < kMostRowsInChunk && !chunk.full() && !echo_.full(); ++rows) {
      const absl::StatusOr<bool> more = reader.Next();
      WARPCALC_TRY(more.status());
      if (!*more) break;
      echo_.Keep(chunk.Add(reader));
    }
    report_.Sending(rows, input_.share_read());
    WARPCALC_TRY(echo_.Seal());
    return rows > 0;
  }

  // Prints a reply's rows. `describe(row, results)` sets a row's results and returns its fault,
  // which is empty for success.
  template <class Response, class Describe>
  absl::Status Answer(const Response& reply, const Describe& describe) {
    report_.Add(reply.usage(), reply.status_size());
    Record results(echo_.columns().results.size());
    for (int row = 0; row < reply.status_size(); ++row) {
      const std::string_view fault = describe(row, results);
      WARPCALC_TRY(echo_.Answer(results, fault));
    }
    return echo_.Flush();
  }

  // As in Report.
  void Worked(double rows) { report_.Worked(rows); }

  // Once the stream has ended well. Returns how many rows failed.
  absl::StatusOr<uint64_t> Finish() {
    absl::StatusOr<uint64_t> failed = echo_.Finish(console_);
    if (failed.ok()) report_.Print();
    return failed;
  }

 private:
  Input& input_;
  Console& console_;
  Echo echo_;
  Report report_;
};

}  // namespace warpcalc::cli
