#include "server/observe/metrics.h"

#include "prometheus/counter.h"
#include "prometheus/gauge.h"
#include "prometheus/histogram.h"
#include "prometheus/text_serializer.h"
#include "server/memory/heap.h"

namespace warpcalc::server {
namespace {

constexpr size_t kMostClientNames = 256;

using Buckets = prometheus::Histogram::BucketBoundaries;

Buckets RequestSeconds() {
  return {1e-4, 2.5e-4, 5e-4, 1e-3, 2.5e-3, 5e-3, 0.01, 0.025,
          0.05, 0.1,    0.25, 0.5,  1,      2.5,  10,   60};
}

Buckets StepSeconds() {
  return {1e-5, 2.5e-5, 1e-4, 2.5e-4, 5e-4, 1e-3, 2.5e-3, 5e-3, 0.01, 0.025, 0.1, 1};
}

}  // namespace

Metrics::Metrics(const DeviceInfo& device, bool names_clients)
    : clients_(registry_, names_clients ? kMostClientNames : 0) {
  AddDeviceSeries();
  const auto gauge = [&](const char* name, const char* help) -> auto& {
    return prometheus::BuildGauge().Name(name).Help(help).Register(registry_);
  };
  gauge("warpcalc_build_info", "Always 1. The labels name the release and the device.")
      .Add({{"version", WARPCALC_VERSION}, {"device", device.id}, {"device_name", device.name}})
      .Set(1);
  gauge("process_start_time_seconds", "When the process started, since the Unix epoch.")
      .Add({})
      .SetToCurrentTime();
  resident_ = &gauge("process_resident_memory_bytes", "Resident memory of the process.").Add({});
  queued_work_ =
      &gauge("warpcalc_queued_work_seconds", "Estimated device time of the work that is waiting.")
           .Add({});

  auto& device_memory =
      gauge("warpcalc_device_memory_bytes",
            "The pool's in_use, reserved and limit; the device's free and total.");
  for (const char* state : {"in_use", "reserved", "limit", "free", "total"}) {
    device_memory_[state] = &device_memory.Add({{"state", state}});
  }
  auto& pinned_memory = gauge("warpcalc_pinned_memory_bytes", "Host memory for staging copies.");
  auto& request_memory =
      gauge("warpcalc_request_memory_bytes", "Host memory set aside for the requests in progress.");
  auto& connections = gauge("warpcalc_connections", "Connections to the gRPC port.");
  for (const char* state : {"in_use", "limit"}) {
    pinned_memory_[state] = &pinned_memory.Add({{"state", state}});
    request_memory_[state] = &request_memory.Add({{"state", state}});
    connections_[state] = &connections.Add({{"state", state}});
  }
  refused_connections_ = &prometheus::BuildCounter()
                              .Name("warpcalc_connections_refused_total")
                              .Help("Connections that were closed at the limit.")
                              .Register(registry_)
                              .Add({});
}

// Registering a family again gives the one that exists, and so does adding a series.
void Metrics::AddWorkload(const char* workload, const std::vector<const Kernel*>& kernels) {
  auto& requests = prometheus::BuildCounter()
                       .Name("warpcalc_requests_total")
                       .Help("Finished calls, by gRPC status.")
                       .Register(registry_);
  auto& duration = prometheus::BuildHistogram()
                       .Name("warpcalc_request_duration_seconds")
                       .Help("Time from a call's arrival to its status.")
                       .Register(registry_);
  auto& queue = prometheus::BuildHistogram()
                    .Name("warpcalc_queue_duration_seconds")
                    .Help("Time that each reply's work waited for its first worker.")
                    .Register(registry_);
  PerWorkload& series = workloads_[workload];
  series.duration = &duration.Add({{"workload", workload}}, RequestSeconds());
  series.queue = &queue.Add({{"workload", workload}}, RequestSeconds());
  for (int code = 0; code < kStatusCodes; ++code) {
    series.requests[code] =
        &requests.Add({{"workload", workload},
                       {"code", absl::StatusCodeToString(static_cast<absl::StatusCode>(code))}});
  }
  for (const Kernel* kernel : kernels) AddKernel(*kernel);
}

void Metrics::AddKernel(const Kernel& kernel) {
  auto& duration = prometheus::BuildHistogram()
                       .Name("warpcalc_kernel_duration_seconds")
                       .Help("Time between the events around each launch. Launches overlap.")
                       .Register(registry_);
  auto& jobs = prometheus::BuildHistogram()
                   .Name("warpcalc_slice_jobs")
                   .Help("Jobs that shared each launch.")
                   .Register(registry_);
  kernels_[&kernel] = {&duration.Add({{"kernel", kernel.name}}, StepSeconds()),
                       &jobs.Add({{"kernel", kernel.name}}, Buckets{1, 2, 4, 8, 16, 32, 64, 256})};
}

void Metrics::AddDeviceSeries() {
  auto& bytes = prometheus::BuildCounter()
                    .Name("warpcalc_transfer_bytes_total")
                    .Help("Bytes copied to and from the device.")
                    .Register(registry_);
  auto& copying = prometheus::BuildHistogram()
                      .Name("warpcalc_transfer_duration_seconds")
                      .Help("Time of each copy to or from the device.")
                      .Register(registry_);
  const auto direction = [&](const char* name) {
    return PerDirection{&bytes.Add({{"direction", name}}),
                        &copying.Add({{"direction", name}}, StepSeconds())};
  };
  upload_ = direction("upload");
  download_ = direction("download");

  busy_ = &prometheus::BuildCounter()
               .Name("warpcalc_device_busy_seconds_total")
               .Help("Time during which at least one kernel was running.")
               .Register(registry_)
               .Add({});
}

void Metrics::CountRequest(std::string_view workload, absl::StatusCode code, double seconds) {
  const PerWorkload& series = workloads_.at(workload);
  series.requests.at(static_cast<size_t>(code))->Increment();
  series.duration->Observe(seconds);
}

void Metrics::CountQueueTime(std::string_view workload, double seconds) {
  workloads_.at(workload).queue->Observe(seconds);
}

void Metrics::CountStep(const StepReport& step) {
  const Timeline& at = step.timeline;
  const PerKernel& series = kernels_.at(step.kernel);
  if (step.computed) {
    series.duration->Observe(at[kComputed] - at[kUploaded]);
    series.jobs->Observe(static_cast<double>(step.jobs));
  }
  upload_.Count(step.uploaded_bytes, at[kUploaded] - at[kStarted]);
  download_.Count(step.downloaded_bytes, at[kDownloaded] - at[kComputed]);
  busy_->Increment(step.busy_seconds);
  for (const auto& [client, share] : step.shares)
    clients_.CountDeviceTime(client, share * step.busy_seconds);
}

void Metrics::PerDirection::Count(uint64_t copied, double seconds) const {
  if (copied == 0) return;
  bytes->Increment(static_cast<double>(copied));
  duration->Observe(seconds);
}

std::string Metrics::Scrape(const EngineStats& engine, const DeviceMemory& memory,
                            const Admission::Bytes& requests, const ConnectionCounts& connections) {
  const auto set = [](prometheus::Gauge* gauge, uint64_t bytes) {
    gauge->Set(static_cast<double>(bytes));
  };
  set(device_memory_.at("in_use"), engine.device_bytes_in_use);
  set(device_memory_.at("reserved"), memory.reserved);
  set(device_memory_.at("limit"), engine.device_bytes_limit);
  set(device_memory_.at("free"), memory.free);
  set(device_memory_.at("total"), memory.total);
  set(pinned_memory_.at("in_use"), engine.pinned_bytes_in_use);
  set(pinned_memory_.at("limit"), engine.pinned_bytes_limit);
  set(request_memory_.at("in_use"), requests.in_use);
  set(request_memory_.at("limit"), requests.limit);
  set(connections_.at("in_use"), connections.open);
  set(connections_.at("limit"), connections.limit);
  refused_connections_->Increment(static_cast<double>(connections.refused) -
                                  refused_connections_->Value());
  queued_work_->Set(engine.queued_seconds);
  set(resident_, ResidentBytes());
  return prometheus::TextSerializer().Serialize(registry_.Collect());
}

}  // namespace warpcalc::server
