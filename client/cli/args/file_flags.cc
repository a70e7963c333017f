#include "client/cli/args/file_flags.h"

#include "client/cli/text/words.h"

namespace warpcalc::cli {

void AddDialectFlags(Dialect& dialect, std::vector<Flag>& flags) {
  const auto take_delimiter = [&dialect](const std::string& text) {
    for (const auto& [name, delimiter] : {std::pair("comma", ','),
                                          {"semicolon", ';'},
                                          {"tab", '\t'},
                                          {"\\t", '\t'},
                                          {"pipe", '|'},
                                          {"space", ' '}}) {
      if (text == name) dialect.delimiter = delimiter;
    }
    if (text.size() == 1 && IsAscii(text[0]) && text[0] != '"' && text[0] != '\r')
      dialect.delimiter = text[0];
    return dialect.delimiter ? "" : "comma, semicolon, tab, pipe, space or one character";
  };
  Flag encoding =
      Text("--encoding", "NAME",
           "Any that ICU knows (default: UTF-8, UTF-16, UTF-32 or Windows-1252, as found)",
           dialect.encoding);
  encoding.choices = {"utf-8", "utf-16", "cp1250", "cp1251", "cp1252", "cp932", "gbk", "macintosh"};
  AddGroup(kFileFlags,
           {{"--delimiter",
             "CHARACTER",
             "What is between the cells (default: as in the header)",
             take_delimiter,
             {"comma", "semicolon", "tab", "pipe", "space"}},
            Choice<char>("--decimal", "The decimal mark, which settles 1,234 and 1.234",
                         dialect.decimal_mark, {{"point", '.'}, {"comma", ','}}),
            encoding,
            Choice<Totals>("--totals", "What to do with a row that is labelled as a total",
                           dialect.totals, {{"skip", Totals::kSkip}, {"keep", Totals::kKeep}})},
           flags);
}

void AddColumnFlags(Dialect& dialect, std::vector<Flag>& flags) {
  const auto map = [&dialect](const std::string& text) {
    const size_t equals = text.find('=');
    if (equals == std::string::npos || equals + 1 == text.size()) return "FIELD=COLUMN";
    const bool is_new =
        dialect.columns.emplace(text.substr(0, equals), text.substr(equals + 1)).second;
    return is_new ? "" : "one column for each field";
  };
  const auto ignore = [&dialect](const std::string& text) {
    dialect.ignored.push_back(text);
    return "";
  };
  AddGroup(kFileFlags,
           {{.names = "--map",
             .value = "FIELD=COLUMN",
             .help = "Read a field from the column of this name, or with #3 from the third",
             .take = map,
             .repeats = true},
            {.names = "--ignore",
             .value = "COLUMN",
             .help = "Only pass this column through, whatever its name",
             .take = ignore,
             .repeats = true}},
           flags);
}

void AddIntegerFlags(Dialect& dialect, std::vector<Flag>& flags) {
  AddGroup(kFileFlags,
           {Switch("--exact-exponents", "Take an integer such as 1.2E+25 to end in zeros",
                   dialect.exact_exponents)},
           flags);
}

}  // namespace warpcalc::cli
