#pragma once

#include <array>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "gpu/engine/engine.h"
#include "prometheus/registry.h"
#include "server/memory/admission.h"
#include "server/observe/client_metrics.h"

namespace prometheus {
class Counter;
class Gauge;
class Histogram;
}  // namespace prometheus

namespace warpcalc::server {

struct ConnectionCounts {
  uint64_t open = 0;
  uint64_t limit = 0;
  uint64_t refused = 0;  // so far
};

// Every series but those of named clients exists from the start. Thread-safe.
class Metrics {
 public:
  Metrics(const DeviceInfo& device, bool names_clients);

  // For each workload, before any other thread has the metrics. Workloads may share kernels.
  void AddWorkload(const char* workload, const std::vector<const Kernel*>& kernels);

  ClientMetrics& clients() { return clients_; }
  void CountRequest(std::string_view workload, absl::StatusCode code, double seconds);
  void CountQueueTime(std::string_view workload, double seconds);
  void CountStep(const StepReport& step);

  // Prometheus's text format, with the gauges set from the arguments. On one thread at a time.
  std::string Scrape(const EngineStats& engine, const DeviceMemory& memory,
                     const Admission::Bytes& requests, const ConnectionCounts& connections);

 private:
  static constexpr int kStatusCodes = 17;

  struct PerWorkload {
    std::array<prometheus::Counter*, kStatusCodes> requests{};
    prometheus::Histogram* duration = nullptr;
    prometheus::Histogram* queue = nullptr;
  };
  struct PerKernel {
    prometheus::Histogram* duration = nullptr;
    prometheus::Histogram* jobs = nullptr;
  };
  struct PerDirection {
    prometheus::Counter* bytes = nullptr;
    prometheus::Histogram* duration = nullptr;

    void Count(uint64_t copied, double seconds) const;
  };

  void AddKernel(const Kernel& kernel);
  void AddDeviceSeries();

  prometheus::Registry registry_;
  ClientMetrics clients_;
  std::map<std::string_view, PerWorkload> workloads_;
  std::map<const Kernel*, PerKernel> kernels_;
  PerDirection upload_;
  PerDirection download_;
  prometheus::Counter* busy_ = nullptr;
  prometheus::Gauge* queued_work_ = nullptr;
  prometheus::Gauge* resident_ = nullptr;
  std::map<std::string, prometheus::Gauge*> device_memory_;  // by state
  std::map<std::string, prometheus::Gauge*> pinned_memory_;
  std::map<std::string, prometheus::Gauge*> request_memory_;
  std::map<std::string, prometheus::Gauge*> connections_;
  prometheus::Counter* refused_connections_ = nullptr;
};

}  // namespace warpcalc::server
