// Puts the server together, and takes it down on a signal or a fault.
#include "server/app/serve.h"

#include <google/protobuf/util/json_util.h>
#include <unistd.h>

#include <atomic>
#include <cmath>
#include <csignal>

#include "gpu/core/error.h"
#include "server/app/resources.h"
#include "server/codecs/workloads.h"
#include "server/config/limits.h"
#include "server/memory/heap.h"
#include "server/observe/http_server.h"
#include "server/observe/log.h"
#include "server/rpc/grpc_server.h"

namespace warpcalc::server {
namespace {

constexpr double kDrainSecondsAfterFault = 0.2;
constexpr double kExitSecondsAfterFault = 0.5;
// Leaves time for a call to GMP to end.
constexpr double kExitSecondsAfterDrain = 15;
constexpr double kWatchdogPollSeconds = 0.5;

// A stalled worker would hold up the orderly way out for ever.
void ExitAfter(double seconds, int status) {
  std::thread([=] {
    std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
    _exit(status);
  }).detach();
}

class EngineWatcher final : public Observer {
 public:
  explicit EngineWatcher(Metrics& metrics) : metrics_(metrics) {}

  void OnStep(const StepReport& report) override {
    if (ready) metrics_.CountStep(report);
  }

  void OnDeviceLost(const absl::Status& cause,
                    const std::vector<const Kernel*>& in_flight) override {
    ready = false;
    device_lost = true;
    ExitAfter(kExitSecondsAfterFault, 1);
    std::string names;
    for (const Kernel* kernel : in_flight)
      names += (names.empty() ? "" : ",") + std::string(kernel->name);
    Log(LogLevel::kError, "the device was lost",
        {{"error", std::string(cause.message())}, {"kernels", names}});
    kill(getpid(), SIGTERM);
  }

  std::atomic<bool> ready = false;
  std::atomic<bool> device_lost = false;

 private:
  Metrics& metrics_;
};

// Looks for a stalled worker until it is destroyed. It counts its own polls, so a process that was
// suspended does not seem to have stalled.
std::jthread StartWatchdog(Engine& engine, double seconds) {
  return std::jthread([&engine, seconds](const std::stop_token& stop) {
    std::mutex mutex;
    std::condition_variable_any never;
    std::unique_lock lock(mutex);
    const auto stopped = [&] { return stop.stop_requested(); };
    while (
        !never.wait_for(lock, stop, std::chrono::duration<double>(kWatchdogPollSeconds), stopped))
      engine.PollForStall(static_cast<int>(std::ceil(seconds / kWatchdogPollSeconds)));
  });
}

v1::GetInfoResponse Describe(const DeviceInfo& device, const Budgets& budgets) {
  v1::GetInfoResponse info;
  info.set_version(WARPCALC_VERSION);
  info.set_device(device.id);
  info.set_device_name(device.name);
  info.set_workers(budgets.engine.workers);
  v1::Limits& limits = *info.mutable_limits();
  limits.set_device_memory(budgets.engine.device_bytes);
  limits.set_host_memory(budgets.host_bytes);
  limits.set_message_bytes(budgets.message_bytes);
  limits.set_queued_requests(kMaxQueuedRequests);
  limits.set_work_seconds(kMaxWorkSeconds);
  limits.set_queued_seconds(kMaxQueuedSeconds);
  limits.set_open_calls(budgets.open_calls);
  limits.set_connections(budgets.connections);
  limits.set_calls_per_connection(std::min(kMaxCallsPerConnection, budgets.open_calls));
  for (const Workload& workload : Workloads()) workload.set_limits(device, limits);
  return info;
}

std::string ToJson(const v1::GetInfoResponse& info) {
  google::protobuf::util::JsonPrintOptions options;
  options.preserve_proto_field_names = true;
  std::string json;
  return google::protobuf::util::MessageToJsonString(info, &json, options).ok() ? json : "{}";
}

sigset_t SetOf(std::initializer_list<int> signals) {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : signals) sigaddset(&set, signal);
  return set;
}

// Threads inherit the mask, so this comes before any is started. SIGPIPE would come from a log
// whose reader has gone, and the others are waited for.
void BlockSignals() {
  const sigset_t signals = SetOf({SIGINT, SIGTERM, SIGHUP, SIGPIPE});
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

void AwaitStopSignal() {
  const sigset_t signals = SetOf({SIGINT, SIGTERM});
  int signal = 0;
  sigwait(&signals, &signal);
}

void LogReady(const Config& config, const GrpcServer& grpc, const HttpServer& http,
              const v1::GetInfoResponse& info) {
  if (!config.listen.IsLoopback() && config.insecure)
    Log(LogLevel::kWarning, "listening beyond loopback with --insecure");
  if (!config.listen.IsLoopback() && IsGrpcOutdated())
    Log(LogLevel::kWarning,
        "this build's gRPC is old, and lacks security fixes and some limits; build with "
        "conda-forge's");
  Log(LogLevel::kInfo, "ready",
      {{"grpc", Address{config.listen.host, grpc.port(), config.listen.path}.ToString()},
       {"http", Address{config.http_listen.host, http.port()}.ToString()},
       {"device", info.device()},
       {"device_name", info.device_name()},
       {"workers", std::to_string(info.workers())}});
}

absl::Status RunSelfTests(SelfTest test) {
  for (const Workload& workload : Workloads()) {
    const absl::Status status = workload.self_test(test);
    // What can never fit is a matter of settings, which no restart would mend.
    if (absl::IsResourceExhausted(status)) return absl::InvalidArgumentError(status.message());
    WARPCALC_RETURN_IF_ERROR(status);
  }
  return absl::OkStatus();
}

absl::Status Serve(const Config& config, const DeviceOpener& open_device) {
  absl::StatusOr<Access> loaded = Access::Load(config);
  if (!loaded.ok()) return loaded.status();
  const LiveAccess access(config, *std::move(loaded));
  const absl::StatusOr<std::unique_ptr<Device>> opened = open_device(config);
  if (!opened.ok()) return opened.status();
  Device& device = **opened;
  const absl::StatusOr<Budgets> budgets = PlanBudgets(config, device);
  if (!budgets.ok()) return budgets.status();

  Metrics metrics(device.info(), /*names_clients=*/!config.hide_client_names);
  for (const Workload& workload : Workloads()) metrics.AddWorkload(workload.name, workload.kernels);
  Connections connections(budgets->connections);
  EngineWatcher watcher(metrics);
  Admission admission("queued_requests", kMaxQueuedRequests, budgets->request_bytes);
  HostPool host_pool(std::clamp(std::thread::hardware_concurrency(), 2U, 16U));
  ReadTurns read_turns;
  const auto engine = Engine::Start(device, budgets->engine, watcher);
  if (!engine.ok()) return engine.status();
  const std::jthread watchdog = StartWatchdog(**engine, config.watchdog_seconds);
  const v1::GetInfoResponse info = Describe(device.info(), *budgets);
  absl::StatusOr<Listener> http_listener = Listener::Open("--http-listen", config.http_listen);
  if (!http_listener.ok()) return http_listener.status();
  const auto scrape = [&] {
    return metrics.Scrape((*engine)->stats(), device.memory(), admission.bytes(),
                          connections.counts());
  };
  const HttpServer http(*std::move(http_listener), {.metrics = scrape,
                                                    .ready = [&] { return watcher.ready.load(); },
                                                    .info_json = ToJson(info)});

  WARPCALC_RETURN_IF_ERROR(RunSelfTests({**engine, device.info()}));

  // The CPU's pool is resident too, and has a budget of its own.
  const auto resident = [&] {
    const bool on_cpu = device.info().kind == DeviceKind::kCpu;
    const uint64_t all = ResidentBytes();
    return all - std::min(all, on_cpu ? (*engine)->stats().device_bytes_in_use : 0);
  };
  MemoryGuard guard(budgets->host_bytes,
                    {resident, ReleaseFreedMemory, [&] { return admission.bytes().refusals; }});
  const auto grpc = GrpcServer::Start({config,
                                       access,
                                       connections,
                                       {**engine, admission, host_pool, read_turns},
                                       guard,
                                       metrics,
                                       device.info(),
                                       info});
  if (!grpc.ok()) return grpc.status();
  watcher.ready = true;
  LogReady(config, **grpc, http, info);

  AwaitStopSignal();
  watcher.ready = false;
  ExitAfter(config.drain_seconds + kExitSecondsAfterDrain, 0);
  Log(LogLevel::kInfo, "shutting down");
  if (watcher.device_lost) {
    for (const std::shared_ptr<OpenCall>& call : guard.OpenCalls()) call->OnDeviceLost();
  }
  (*grpc)->Shutdown(watcher.device_lost ? kDrainSecondsAfterFault : config.drain_seconds);
  Log(LogLevel::kInfo, "all calls have ended");
  return watcher.device_lost ? absl::InternalError("only a new process can use the device again")
                             : absl::OkStatus();
}

}  // namespace

int Main(int argc, const char* const* argv, const DeviceOpener& open_device) {
  const auto parsed = ParseCommandLine(argc, argv);
  if (const int* exit_status = std::get_if<int>(&parsed)) return *exit_status;
  const auto& config = std::get<Config>(parsed);
  BlockSignals();
  BoundFreedMemory(HostBudget(config));
  StartLog(config.log_format);
  absl::Status status;
  try {
    status = Serve(config, open_device);
  } catch (const std::exception& error) {
    status = absl::InternalError(error.what());
  }
  if (!status.ok()) Log(LogLevel::kError, "stopped", {{"error", std::string(status.message())}});
  const int exit_status = status.ok() ? 0 : absl::IsInvalidArgument(status) ? 2 : 1;
  if (!FlushLog()) _exit(exit_status);  // exit() would wait for standard error
  return exit_status;
}

}  // namespace warpcalc::server
