// A command of `warpcalc` as plain data, from which come its parsing, its help and its completion.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "client/cli/text/errors.h"

namespace warpcalc::client {
class Client;
struct Options;
}  // namespace warpcalc::client

namespace warpcalc::cli {

class Console;
class Output;

// What a command runs with.
struct Context {
  const client::Client& client;
  const client::Options& options;  // those of `client`
  Output& output;
  Output& second_output;  // for a command that writes another file, and opens this itself
  Console& console;
};

// How many rows failed. INVALID_ARGUMENT stands for bad usage or input.
using Outcome = absl::StatusOr<uint64_t>;

struct Flag {
  std::string names;  // "--steps" or "-o,--output", or for an operand "FILE"
  std::string value;  // how help shows it; empty for a switch. "FILE" completes to file names.
  std::string help;
  // Returns what it expected if it cannot take the text, and otherwise "".
  std::function<std::string(const std::string& text)> take;
  std::vector<std::string> choices;  // offered by completion
  bool repeats = false;              // an operand that does not repeat is required
  std::string group;                 // its heading in help, if not the usual one

  bool is_operand() const { return !names.starts_with('-'); }
};

// The flags write to state that `run` owns.
struct Command {
  std::string name;
  std::string summary;
  std::vector<std::string> examples;
  std::vector<Flag> flags;
  std::function<Outcome(const Context&)> run;
  bool needs_server = true;
  bool writes_npy = false;  // if the output's name asks for that
  std::string if_rows_fail = "see the status column";
};

Flag Switch(std::string names, std::string help, bool& target);

// Hands `take` a whole number from 0 to `most`, which may be written as 1e9.
Flag Count(std::string names, std::string help, uint64_t most, std::function<void(uint64_t)> take);

// `target` is a string, or an optional one.
template <class Target>
Flag Text(std::string names, std::string value, std::string help, Target& target) {
  return {std::move(names), std::move(value), std::move(help), [&target](const std::string& text) {
            target = text;
            return text.empty() ? "a value" : "";
          }};
}

template <class T, class Target>
Flag Choice(std::string names, std::string help, Target& target,
            const std::vector<std::pair<std::string, T>>& choices) {
  Flag flag{.names = std::move(names), .help = std::move(help)};
  for (const auto& choice : choices) {
    flag.value += (flag.value.empty() ? "" : "|") + choice.first;
    flag.choices.push_back(choice.first);
  }
  flag.take = [choices, &target, expected = flag.value](const std::string& text) {
    const auto found = std::ranges::find(choices, text, &std::pair<std::string, T>::first);
    if (found == choices.end()) return expected;
    target = found->second;
    return std::string();
  };
  return flag;
}

// Adds flags under a heading of their own.
void AddGroup(const std::string& group, std::vector<Flag> more, std::vector<Flag>& flags);

}  // namespace warpcalc::cli
