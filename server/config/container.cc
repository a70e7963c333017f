#include "server/config/container.h"

#include <algorithm>
#include <fstream>
#include <limits>

#include "absl/strings/str_split.h"
#include "gpu/core/sizes.h"

namespace warpcalc::server {
namespace {

// The folders of the process's groups and those above them, which may hold the controller's files.
std::vector<std::filesystem::path> GroupsOf(const std::filesystem::path& root,
                                            const std::string& controller) {
  std::vector<std::filesystem::path> folders;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const std::vector<std::string> fields = absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (fields.size() != 3) continue;
    const std::vector<std::string> controllers = absl::StrSplit(fields[1], ',');
    const bool unified = fields[1].empty();
    if (!unified && std::ranges::count(controllers, controller) == 0) continue;
    // A container may see its own group at the top, under a name from outside.
    for (std::filesystem::path group = std::filesystem::path(fields[2]).relative_path();;
         group = group.parent_path()) {
      folders.push_back(root / "sys/fs/cgroup" / (unified ? "" : controller) / group);
      if (group.empty()) break;
    }
  }
  return folders;
}

}  // namespace

uint64_t ContainerMemoryLimit(const std::filesystem::path& root) {
  uint64_t least = kTooLarge;
  for (const std::filesystem::path& group : GroupsOf(root, "memory")) {
    for (const char* file : {"memory.max", "memory.limit_in_bytes"}) {
      if (uint64_t bytes = 0; std::ifstream(group / file) >> bytes) least = std::min(least, bytes);
    }
  }
  return least;
}

double ContainerCoreLimit(const std::filesystem::path& root) {
  double least = std::numeric_limits<double>::infinity();
  for (const std::filesystem::path& group : GroupsOf(root, "cpu")) {
    double quota = 0;  // "max" or -1 where there is none
    double period = 0;
    std::ifstream(group / "cpu.max") >> quota >> period;
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
    if (quota > 0 && period > 0) least = std::min(least, quota / period);
  }
  return least;
}

}  // namespace warpcalc::server
