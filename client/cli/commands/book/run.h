// What the commands that read a book and append numbers to its rows have in common.
#pragma once

#include <functional>
#include <vector>

#include "client/cli/commands/book/chunk.h"
#include "client/cli/commands/book/flags.h"
#include "client/cli/io/row_run.h"
#include "client/cli/text/numbers.h"

namespace warpcalc::cli {

// Opens the book with a Reader. `stream(reader, rows)` then sends its rows and prints the answers.
template <class Reader, class Stream>
Outcome RunOnBook(const BookFlags& flags, const Context& context, Echo::Columns columns,
                  const Stream& stream) {
  absl::StatusOr<BookSettings> settings = flags.Settings(context.console);
  WARPCALC_TRY(settings.status());
  const auto input = Input::Open(flags.file, flags.dialect, context.console);
  WARPCALC_TRY(input.status());
  Reader reader((*input)->sheet(), *std::move(settings));
  WARPCALC_TRY(reader.Start());
  RowRun rows(**input, std::move(columns), "option", context.output, context.console);
  WARPCALC_TRY(stream(reader, rows));
  return rows.Finish();
}

class BookRun {
 public:
  using Numbers = google::protobuf::RepeatedField<double>;

  // Opens the book. `stream` then runs a stream whose source calls Fill and whose sink calls
  // Answer.
  static Outcome Run(const BookFlags& flags, const Context& context, const Record& results,
                     const std::function<absl::Status(BookRun&)>& stream) {
    return RunOnBook<BookReader>(flags, context, {results}, [&](BookReader& reader, RowRun& rows) {
      BookRun run(reader, rows);
      return stream(run);
    });
  }

  template <class Request>
  absl::StatusOr<bool> Fill(Request& request) {
    BookChunk chunk(reader_.settings(), request);
    return rows_.Fill(reader_, chunk);
  }

  // The results are `columns`, and then `truths` unless that is null.
  template <class Response>
  absl::Status Answer(const Response& reply, const std::vector<const Numbers*>& columns,
                      const google::protobuf::RepeatedField<bool>* truths,
                      const std::function<std::string_view(int row)>& fault) {
    const auto is_short = [&](const auto* column) {
      return column != nullptr && column->size() != reply.status_size();
    };
    if (std::ranges::any_of(columns, is_short) || is_short(truths))
      return absl::InternalError("the server's reply lacks results; is the server too old?");
    return rows_.Answer(reply, [&](int row, Record& results) {
      for (size_t i = 0; i < columns.size(); ++i) {
        results[i].clear();
        AppendNumber(columns[i]->Get(row), results[i]);
      }
      if (truths != nullptr) results.back() = truths->Get(row) ? "true" : "false";
      return fault(row);
    });
  }

 private:
  BookRun(BookReader& reader, RowRun& rows) : reader_(reader), rows_(rows) {}

  BookReader& reader_;
  RowRun& rows_;
};

}  // namespace warpcalc::cli
