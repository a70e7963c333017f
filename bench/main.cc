// warpcalc-bench: runs the benchmarks on the first GPU, or on one core if there is none.
#include <CLI/CLI.hpp>
#include <iostream>
#include <nlohmann/json.hpp>

#include "absl/strings/str_format.h"
#include "bench/harness.h"
#include "gpu/device/cpu_device.h"
#include "gpu/device/cuda_device.h"

namespace warpcalc::bench {
namespace {

std::vector<Benchmark> AllBenchmarks() {
  std::vector<Benchmark> all;
  for (const auto group :
       {PricingBenchmarks, SimulationBenchmarks, EndToEndBenchmarks, PiBenchmarks, ScanBenchmarks,
        BigintBenchmarks, SharingBenchmarks, OverloadBenchmarks}) {
    std::ranges::move(group(), std::back_inserter(all));
  }
  return all;
}

std::unique_ptr<Device> OpenDevice() {
  absl::StatusOr<std::unique_ptr<Device>> card = OpenCudaDevice(0);
  if (card.ok()) return *std::move(card);
  std::cerr << "no GPU (" << card.status().message() << "): timing one core\n";
  return std::make_unique<CpuDevice>();
}

int Main(int argc, char** argv) {
  const std::vector<Benchmark> benchmarks = AllBenchmarks();
  std::vector<std::string> names;
  std::ranges::transform(benchmarks, std::back_inserter(names), &Benchmark::name);
  std::vector<std::string> only;
  bool json = false;
  CLI::App app("Checks and times warpcalc's kernels, beside their peers.", "warpcalc-bench");
  app.add_flag("--json", json, "Print JSON");
  bool errors = false;
  app.add_flag("--pricing-errors", errors,
               "Print each pricing method's error and speed as CSV instead");
  app.add_option("--only", only, "Run just these")->check(CLI::IsMember(names));
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }

  const std::unique_ptr<Device> device = OpenDevice();
  Harness harness(*device);
  if (errors) {
    PrintPricingErrors(harness);
    return 0;
  }
  const std::string hardware = device->info().name + (harness.on_gpu() ? "" : ", one core");
  std::ostream& table = json ? std::cerr : std::cout;
  table << hardware << '\n';
  auto results = nlohmann::ordered_json::array();
  for (const Benchmark& benchmark : benchmarks) {
    if (!only.empty() && std::ranges::count(only, benchmark.name) == 0) continue;
    if (benchmark.needs_gpu && !harness.on_gpu()) {
      std::cerr << benchmark.name << ": skipped, needs a GPU\n";
      continue;
    }
    const Result result = benchmark.run(harness);
    table << absl::StrFormat("%-26s %10.4g %-13s %s\n", benchmark.name, result.value, result.unit,
                             result.note)
          << std::flush;
    results.push_back({{"name", benchmark.name}, {"value", result.value}, {"unit", result.unit}});
  }
  if (json)
    std::cout << nlohmann::ordered_json{{"hardware", hardware}, {"results", results}} << '\n';
  return 0;
}

}  // namespace
}  // namespace warpcalc::bench

int main(int argc, char** argv) try {
  return warpcalc::bench::Main(argc, argv);
} catch (const std::exception& error) {
  std::cerr << "warpcalc-bench: " << error.what() << '\n';
  return 1;
}
