// What the forms of `bigint` share.
#pragma once

#include <memory>
#include <optional>

#include "client/cli/args/command.h"
#include "client/cli/io/input.h"
#include "client/cli/io/report.h"
#include "client/cpp/in_flight.h"
#include "warpcalc/client.h"

namespace warpcalc::cli {

struct BigintFlags {
  std::string file;
  Dialect dialect;
  std::vector<std::string> words;      // an operation and its operands
  std::optional<std::string> modulus;  // of a fold
  std::optional<std::string> by;
  bool floor = false;
  bool hex = false;
};

inline constexpr size_t kEnoughBytesInChunk = size_t{5} << 19;

// Empty for success.
std::string_view Fault(v1::BigintStatus status);

void AppendOperand(std::string_view integer, v1::Integers& column);

// The line of each row of the chunks in flight.
using Lines = client::InFlight<std::vector<uint64_t>>;

// The server refuses an operand by its place in a request, such as a[12], which becomes its line.
absl::Status WithLine(const absl::Status& status, const Sheet& sheet, const Lines& lines);

// A file of integers, which is read no further than the server's longest operand.
struct IntegerFile {
  std::unique_ptr<Input> input;
  DigitLimits limits;
};

class BigintRun {
 public:
  BigintRun(const BigintFlags& flags, const Context& context) : flags_(flags), context_(context) {}

 protected:
  v1::BigintRequest NewRequest() const;
  absl::StatusOr<IntegerFile> Open(const std::string& path) const;
  // "@FILE" stands for the numeral in that file, which a command line may be too short for.
  absl::Status AppendWord(const std::string& word, v1::Integers& column) const;
  // For a request with one result, which stands for `count` in the report. Only a stream takes any
  // size.
  Outcome AskAndPrint(v1::BigintRequest request, uint64_t count, Report& report) const;

  const BigintFlags& flags_;
  const Context& context_;

 private:
  absl::StatusOr<std::string> IntegerOf(const std::string& word) const;
};

}  // namespace warpcalc::cli
