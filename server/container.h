#pragma once

#include <cstdint>
#include <filesystem>

namespace warpcalc::server {

// The least memory limit of this process's control group and those above it, in either version of
// control groups; kTooLarge if there is none. Tests put a tree of their own at `root`.
uint64_t ContainerMemoryLimit(const std::filesystem::path& root = "/");

}  // namespace warpcalc::server
