// warpcalc-fuzz: libFuzzer on the target that WARPCALC_FUZZ_TARGET names. Without that variable it
// writes each target's seeds into a folder under its argument, and prints the targets' names.
#include <filesystem>
#include <fstream>
#include <iostream>

#include "tests/fuzz/targets.h"

namespace {

std::function<bool(const std::string&)> chosen;

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* argc,
                                    char*** argv) {  // NOLINT(readability-non-const-parameter)
  const char* const name = std::getenv("WARPCALC_FUZZ_TARGET");
  for (const warpcalc::fuzz::Target& target : warpcalc::fuzz::AllTargets()) {
    if (name != nullptr && name == target.name) chosen = target.run;
    if (name != nullptr || *argc < 2) continue;
    const std::filesystem::path folder = std::filesystem::path((*argv)[1]) / target.name;
    std::filesystem::create_directories(folder);
    for (size_t i = 0; i < target.seeds.size(); ++i)
      std::ofstream(folder / ("seed-" + std::to_string(i)), std::ios::binary) << target.seeds[i];
    std::cout << target.name << '\n';
  }
  if (!chosen) std::exit(name == nullptr ? 0 : 2);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  chosen({data, data + size});
  return 0;
}
