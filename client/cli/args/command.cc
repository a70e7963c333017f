#include "client/cli/args/command.h"

#include <optional>

#include "client/cli/text/numbers.h"

namespace warpcalc::cli {

Flag Switch(std::string names, std::string help, bool& target) {
  return {std::move(names), "", std::move(help), [&target](const std::string&) {
            target = true;
            return "";
          }};
}

Flag Count(std::string names, std::string help, uint64_t most, std::function<void(uint64_t)> take) {
  return {std::move(names), "N", std::move(help),
          [most, take = std::move(take)](const std::string& text) -> std::string {
            const std::optional<uint64_t> count = ParseCount(text);
            if (!count || *count > most) return "a whole number up to " + std::to_string(most);
            take(*count);
            return "";
          }};
}

void AddGroup(const std::string& group, std::vector<Flag> more, std::vector<Flag>& flags) {
  for (Flag& flag : more) {
    flag.group = group;
    flags.push_back(std::move(flag));
  }
}

}  // namespace warpcalc::cli
