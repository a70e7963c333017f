#include "client/cli/args/parser.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <iostream>
#include <utility>

#include "client/cli/text/words.h"

namespace warpcalc::cli {
namespace {

// Put before a word to keep CLI11 from reading it as a flag, or as a list if it is in brackets.
constexpr char kLiteral = '\1';

std::vector<std::string> Protect(std::span<char* const> words) {
  std::vector<std::string> safe;
  bool operands_only = false;
  for (const std::string word : words) {
    if (word == "--" && !std::exchange(operands_only, true)) continue;
    safe.push_back(operands_only || word.starts_with('[') ? kLiteral + word : word);
  }
  std::ranges::reverse(safe);  // as CLI11 takes them
  return safe;
}

void Add(const Flag& flag, CLI::App& app) {
  const auto take = [&flag](const std::vector<std::string>& texts) {
    for (std::string text : texts) {
      if (text.starts_with(kLiteral)) text.erase(0, 1);
      const std::string expected = flag.take(text);
      if (expected.empty()) continue;
      const std::string got = text.empty() ? "nothing" : Printable(text);
      throw CLI::ValidationError(flag.names.substr(flag.names.find(',') + 1),
                                 absl::StrFormat("got %s, expected %s", got, expected));
    }
    return true;
  };
  const std::string& group = flag.group.empty() ? app.option_defaults()->get_group() : flag.group;
  if (!flag.is_operand() && flag.value.empty()) {
    app.add_flag_callback(flag.names, [take] { take({""}); }, flag.help)->group(group);
    return;
  }
  CLI::Option& option = *app.add_option(flag.names, CLI::callback_t(take), flag.help);
  if (flag.repeats) option.take_all();
  if (!flag.is_operand()) {
    option.type_name(flag.value)->group(group);
  } else if (flag.repeats) {
    option.expected(-1)->allow_extra_args();
  } else {
    option.required();
  }
}

const Command* Chosen(const Program& program, const CLI::App& app) {
  for (const Command& command : program.commands) {
    if (app.got_subcommand(command.name)) return &command;
  }
  return nullptr;
}

// CLI11's own footer would be wrapped as prose.
void PrintHelp(const Program& program, const CLI::App& app) {
  const Command* const command = Chosen(program, app);
  std::string help = app.help();
  help.erase(help.find_last_not_of('\n') + 1);
  std::cout << help << "\n\nExamples:\n";
  for (const std::string& example : command != nullptr ? command->examples : program.examples)
    std::cout << "  " << example << '\n';
  std::cout
      << (command != nullptr
              ? "\nwarpcalc --help has the flags of every command, such as --local and --json.\n"
              : "\nwarpcalc COMMAND --help has each command's own flags.\n");
}

}  // namespace

absl::StatusOr<const Command*> Parse(const Program& program, std::span<char* const> words) {
  CLI::App app(program.summary, "warpcalc");
  app.set_version_flag("--version", WARPCALC_VERSION);
  app.require_subcommand(0, 1)->fallthrough();
  for (const Flag& flag : program.flags) Add(flag, app);
  std::string names;
  for (const Command& command : program.commands) {
    CLI::App& subcommand = *app.add_subcommand(command.name, command.summary);
    for (const Flag& flag : command.flags) Add(flag, subcommand);
    names += (names.empty() ? "" : ", ") + command.name;
  }
  try {
    app.parse(Protect(words));
  } catch (const CLI::CallForHelp&) {
    PrintHelp(program, app);
    return nullptr;
  } catch (const CLI::CallForVersion& version) {
    std::cout << version.what() << '\n';
    return nullptr;
  } catch (const CLI::ParseError& error) {
    std::string message = error.what();
    std::erase(message, kLiteral);
    if (const std::string name = app.get_name() + ": "; message.starts_with(name))
      message.erase(0, name.size());
    return Invalid("%s (see --help)", Printable(message));
  }
  if (const Command* const command = Chosen(program, app)) return command;
  return Invalid("a subcommand is required: %s (see --help)", names);
}

}  // namespace warpcalc::cli
