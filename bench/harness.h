// Times the shipped kernels on data that is already on the device. Failures are exceptions here.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "gpu/device/device_pool.h"
#include "gpu/engine/slice.h"

namespace warpcalc::bench {

struct Result {
  double value = 0;
  std::string unit;
  std::string note;  // the figures behind a ratio
};

class Harness {
 public:
  explicit Harness(Device& device);

  const DeviceInfo& device() const { return device_.info(); }
  bool on_gpu() const { return device().kind == DeviceKind::kCuda; }

  // Runs each job whole, gives it its results, calls `check`, and returns the seconds that the
  // kernels take: the median of several more runs, by the stream's own events.
  double Measure(const Jobs& jobs, const std::function<void()>& check);
  // The same over every task, until `next_jobs` has no more jobs.
  double MeasureTasks(const std::function<Jobs()>& next_jobs, const std::function<void()>& check);

  // Times a peer's launcher in the same way, on `bytes` of memory that begin with `input`.
  // `check` gets the memory as the last run left it.
  double MeasurePeer(void (*launch)(const Batch&, CudaStreamHandle), uint64_t units,
                     std::span<const std::byte> input, uint64_t bytes,
                     const std::function<void(std::span<const std::byte>)>& check);

 private:
  Slice Load(Job& job);
  double Run(Slice& slice);
  double Time(const std::function<void()>& enqueue);

  Device& device_;
  std::unique_ptr<DevicePool> pool_;
  std::unique_ptr<Stream> stream_;
};

struct Benchmark {
  std::string name;
  std::function<Result(Harness&)> run;
  bool needs_gpu = false;
};

std::vector<Benchmark> PricingBenchmarks();
std::vector<Benchmark> SimulationBenchmarks();
std::vector<Benchmark> EndToEndBenchmarks();
std::vector<Benchmark> PiBenchmarks();
std::vector<Benchmark> ScanBenchmarks();
std::vector<Benchmark> BigintBenchmarks();
std::vector<Benchmark> SharingBenchmarks();
std::vector<Benchmark> OverloadBenchmarks();

// Prints CSV: each pricing method's error and speed on the ordinary book.
void PrintPricingErrors(Harness& harness);

// Of seven runs.
double Median(const std::function<double()>& measure);

// Throws unless `right`.
void Require(bool right, const std::string& what);

}  // namespace warpcalc::bench
