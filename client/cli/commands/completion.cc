#include <memory>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "client/cli/commands/commands.h"
#include "client/cli/io/output.h"

namespace warpcalc::cli {
namespace {

std::vector<std::string> NamesOf(const Flag& flag) { return absl::StrSplit(flag.names, ','); }
std::string ChoicesOf(const Flag& flag) { return absl::StrJoin(flag.choices, " "); }

// With those that the parser adds.
std::vector<Flag> CommonFlags(const Program& program) {
  std::vector<Flag> flags = program.flags;
  flags.push_back({"-h,--help", "", "Print help"});
  flags.push_back({"--version", "", "Print the version"});
  return flags;
}

std::string CommandNames(const Program& program, const char* between) {
  return absl::StrJoin(program.commands, between,
                       [](std::string* out, const Command& command) { *out += command.name; });
}

// With no words to offer, bash offers file names.
std::string Bash(const Program& program) {
  std::string values;
  std::string words;
  const auto add = [&](const std::string& pattern, const std::vector<Flag>& flags) {
    std::string names;
    std::string operands;
    for (const Flag& flag : flags) {
      if (flag.is_operand()) {
        operands += ChoicesOf(flag);
        continue;
      }
      for (const std::string& name : NamesOf(flag)) {
        names += " " + name;
        if (flag.value.empty()) continue;
        absl::StrAppendFormat(&values, "    %s:%s) words='%s' ;;\n", pattern, name,
                              ChoicesOf(flag));
      }
    }
    if (pattern != "*")
      absl::StrAppendFormat(&words, "    %s) flags+='%s' words='%s' ;;\n", pattern, names,
                            operands);
    return names;
  };
  const std::string common = add("*", CommonFlags(program));
  for (const Command& command : program.commands) add(command.name, command.flags);
  return absl::StrFormat(R"(_warpcalc() {
  local current=${COMP_WORDS[COMP_CWORD]} command='' word flags='%s' words='%s'
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    case $word in %s) command=$word && break ;; esac
  done
  case $command in
%s  esac
  [[ $current != -* ]] || words=$flags
  case $command:${COMP_WORDS[COMP_CWORD - 1]} in
%s  esac
  COMPREPLY=()
  for word in $words; do
    [[ $word != "$current"* ]] || COMPREPLY+=("$word")
  done
}
complete -o default -F _warpcalc warpcalc
)",
                         common, CommandNames(program, " "), CommandNames(program, " | "), words,
                         values);
}

std::string ZshEscaped(const std::string& text) {
  return absl::StrReplaceAll(text, {{"'", "'\\''"}, {"[", "\\["}, {"]", "\\]"}, {":", "\\:"}});
}

// As _arguments takes them.
std::string ZshSpecs(const std::vector<Flag>& flags, const char* indent) {
  std::string specs;
  for (const Flag& flag : flags) {
    const std::string action = !flag.choices.empty()  ? "(" + ChoicesOf(flag) + ")"
                               : flag.value == "FILE" ? "_files"
                                                      : " ";
    const std::string value = flag.value.empty() ? "" : ":" + ZshEscaped(flag.value) + ":" + action;
    for (const std::string& name : NamesOf(flag)) {
      absl::StrAppend(&specs, "\n", indent, flag.repeats ? "'*" : "'",
                      flag.is_operand() ? "" : name + "[" + ZshEscaped(flag.help) + "]", value,
                      "'");
    }
  }
  return specs;
}

std::string Zsh(const Program& program) {
  std::string commands;
  std::string cases;
  for (const Command& command : program.commands) {
    absl::StrAppendFormat(&commands, "\n    '%s:%s'", command.name, ZshEscaped(command.summary));
    absl::StrAppendFormat(&cases, "    %s) own=(%s) ;;\n", command.name,
                          ZshSpecs(command.flags, "      "));
  }
  return absl::StrFormat(R"(#compdef warpcalc
_warpcalc() {
  local curcontext=$curcontext state state_descr line
  local -A opt_args
  local -a own commands=(%s)
  local -a common=(%s)
  _arguments -C $common ':command:{_describe command commands}' '*::word:->words' && return
  [[ $state == words ]] || return
  case $words[1] in
%s  esac
  _arguments $common $own
}
if [[ $funcstack[1] == _warpcalc ]]; then _warpcalc "$@"; else compdef _warpcalc warpcalc; fi
)",
                         commands, ZshSpecs(CommonFlags(program), "    "), cases);
}

std::string Fish(const Program& program) {
  std::string script = "complete -c warpcalc -f\n";
  const auto described = [](const std::string& help) {
    return " -d '" + absl::StrReplaceAll(help, {{"\\", "\\\\"}, {"'", "\\'"}}) + "'\n";
  };
  const auto add = [&](const std::string& condition, const std::vector<Flag>& flags) {
    for (const Flag& flag : flags) {
      script += "complete -c warpcalc" + condition;
      if (!flag.is_operand()) {
        for (const std::string& name : NamesOf(flag))
          script += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
        if (!flag.value.empty()) script += flag.value == "FILE" ? " -r" : " -x";
      }
      if (flag.value == "FILE") script += " -F";
      if (!flag.choices.empty()) script += " -a '" + ChoicesOf(flag) + "'";
      script += described(flag.help);
    }
  };
  add("", CommonFlags(program));
  for (const Command& command : program.commands) {
    absl::StrAppend(&script, "complete -c warpcalc -n 'not __fish_seen_subcommand_from ",
                    CommandNames(program, " "), "' -a ", command.name, described(command.summary));
    add(" -n '__fish_seen_subcommand_from " + command.name + "'", command.flags);
  }
  return script;
}

}  // namespace

Command CompletionCommand(const Program& program) {
  using Script = std::string (*)(const Program&);
  const auto script = std::make_shared<Script>();
  return {.name = "completion",
          .summary = "Print a script that makes a shell complete commands and flags",
          .examples = {"source <(warpcalc completion bash)", "source <(warpcalc completion zsh)",
                       "warpcalc completion fish > ~/.config/fish/completions/warpcalc.fish"},
          .flags = {Choice<Script>("SHELL", "bash, zsh or fish", *script,
                                   {{"bash", Bash}, {"zsh", Zsh}, {"fish", Fish}})},
          .run = [script, &program](const Context& context) -> Outcome {
            WARPCALC_TRY(context.output.Write((*script)(program)));
            return 0;
          },
          .needs_server = false};
}

}  // namespace warpcalc::cli
