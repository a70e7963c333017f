#include "server/container.h"

#include <algorithm>
#include <fstream>

#include "absl/strings/str_split.h"
#include "gpu/core/sizes.h"

namespace warpcalc::server {

uint64_t ContainerMemoryLimit(const std::filesystem::path& root) {
  uint64_t least = kTooLarge;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const std::vector<std::string> fields = absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (fields.size() != 3 || !(fields[1].empty() || fields[1] == "memory")) continue;
    // A container may see its own group at the top, under a name from outside.
    for (std::filesystem::path group = std::filesystem::path(fields[2]).relative_path();;
         group = group.parent_path()) {
      std::ifstream file(root / "sys/fs/cgroup" / fields[1] / group /
                         (fields[1].empty() ? "memory.max" : "memory.limit_in_bytes"));
      if (uint64_t bytes = 0; file >> bytes) least = std::min(least, bytes);
      if (group.empty()) break;
    }
  }
  return least;
}

}  // namespace warpcalc::server
