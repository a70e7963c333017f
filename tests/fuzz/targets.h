// Every decoder and parser, as a function of any bytes. libFuzzer and the seeded tests share them.
#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

namespace warpcalc::fuzz {

struct Target {
  std::string name;
  // Throws if a property fails. Returns whether the input was accepted, as every seed must be.
  std::function<bool(const std::string&)> run;
  std::vector<std::string> seeds;
};

std::vector<Target> CodecTargets();
std::vector<Target> ServerTargets();
std::vector<Target> FileTargets();
std::vector<Target> ClientTargets();

inline std::vector<Target> AllTargets() {
  std::vector<Target> all;
  for (const auto group : {CodecTargets, ServerTargets, FileTargets, ClientTargets}) {
    for (Target& target : group()) all.push_back(std::move(target));
  }
  return all;
}

inline void Expect(bool holds, const std::string& property) {
  if (!holds) throw std::logic_error("this does not hold: " + property);
}

}  // namespace warpcalc::fuzz
