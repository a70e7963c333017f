#pragma once

#include <cstdint>
#include <filesystem>

namespace warpcalc::server {

// The least limits of this process's control group and those above it, in either version of control
// groups. Tests put a tree of their own at `root`.

// kTooLarge if there is none.
uint64_t ContainerMemoryLimit(const std::filesystem::path& root = "/");
// The quota of processor time, in cores; infinity if there is none.
double ContainerCoreLimit(const std::filesystem::path& root = "/");

}  // namespace warpcalc::server
