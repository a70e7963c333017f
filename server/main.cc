// warpcalcd: puts the server together, and takes it down on a signal or a lost device.
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <atomic>
#include <csignal>

#include "gpu/bigint/operation.h"
#include "gpu/bigint/text.h"
#include "gpu/pricing/option.h"
#include "server/grpc_server.h"
#include "server/http_server.h"
#include "server/limits.h"
#include "server/resources.h"

namespace warpcalc::server {
namespace {

constexpr double kDrainSeconds = 5;
constexpr double kDrainSecondsAfterFault = 0.2;

class EngineWatcher final : public Observer {
 public:
  explicit EngineWatcher(Metrics& metrics) : metrics_(metrics) {}

  void OnStep(const StepReport& report) override { metrics_.CountStep(report); }

  void OnDeviceLost(const absl::Status& cause, const Kernel& kernel) override {
    spdlog::critical("the device was lost while running {}: {}", kernel.name,
                     std::string(cause.message()));
    device_lost_ = true;
    kill(getpid(), SIGTERM);
  }

  bool device_lost() const { return device_lost_; }

 private:
  Metrics& metrics_;
  std::atomic<bool> device_lost_ = false;
};

v1::GetInfoResponse Describe(const DeviceInfo& device, const Budgets& budgets) {
  v1::GetInfoResponse info;
  info.set_version(WARPCALC_VERSION);
  info.set_device(device.id);
  info.set_device_name(device.name);
  info.set_workers(budgets.engine.workers);
  v1::Limits& limits = *info.mutable_limits();
  limits.set_device_memory(budgets.engine.device_bytes);
  limits.set_host_memory(budgets.host_bytes);
  limits.set_message_bytes(kMaxMessageBytes);
  limits.set_queued_requests(kMaxQueuedRequests);
  limits.set_work_seconds(kMaxWorkSeconds);
  limits.set_tree_steps(pricing::kMaxSteps);
  limits.set_dividends(pricing::kMaxDividends);
  limits.set_operand_bits(bigint::MaxOperandBits(device.kind));
  limits.set_modular_bits(bigint::kMaxModularBits);
  limits.set_decimal_digits(bigint::kMaxDecimalDigits);
  return info;
}

// Threads inherit the mask, so this comes before any is started.
sigset_t BlockStopSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return signals;
}

absl::Status Serve(const Config& config) {
  const sigset_t stop_signals = BlockStopSignals();
  const absl::StatusOr<std::unique_ptr<Device>> opened = OpenDevice(config);
  if (!opened.ok()) return opened.status();
  Device& device = **opened;
  const absl::StatusOr<Budgets> budgets = PlanBudgets(config, device);
  if (!budgets.ok()) return budgets.status();

  Metrics metrics(device.info());
  EngineWatcher watcher(metrics);
  Admission admission(kMaxQueuedRequests, budgets->request_bytes);
  HostPool host_pool(std::clamp(std::thread::hardware_concurrency(), 2U, 16U));
  const auto engine = Engine::Start(device, budgets->engine, watcher);
  if (!engine.ok()) return engine.status();

  const auto grpc = GrpcServer::Start(config.listen.ToString(), {**engine, admission, host_pool},
                                      metrics, device.info(), Describe(device.info(), *budgets));
  if (!grpc.ok()) return grpc.status();
  std::atomic<bool> ready = true;
  const auto http = HttpServer::Start(
      config.http_listen,
      {.metrics = [&] { return metrics.Scrape((*engine)->stats(), device.memory()); },
       .ready = [&] { return ready.load(); }});
  if (!http.ok()) return http.status();

  if (!config.listen.IsLoopback()) {
    spdlog::warn("listening beyond loopback with neither TLS nor authentication");
    if (IsGrpcOutdated())
      spdlog::warn("this build's gRPC is old and lacks security fixes; build with conda-forge's");
  }
  spdlog::info("ready: grpc={}:{} http={}:{} device={} ({}) workers={}", config.listen.host,
               (*grpc)->port(), config.http_listen.host, (*http)->port(), device.info().id,
               device.info().name, budgets->engine.workers);

  int signal = 0;
  sigwait(&stop_signals, &signal);
  ready = false;
  spdlog::info("shutting down");
  (*grpc)->Shutdown(watcher.device_lost() ? kDrainSecondsAfterFault : kDrainSeconds);
  if (watcher.device_lost())
    return absl::InternalError("only a new process can use the device again");
  return absl::OkStatus();
}

}  // namespace
}  // namespace warpcalc::server

int main(int argc, char** argv) try {
  const auto parsed = warpcalc::server::ParseCommandLine(argc, argv);
  if (const int* exit_status = std::get_if<int>(&parsed)) return *exit_status;
  spdlog::set_default_logger(spdlog::stderr_color_mt("warpcalcd"));
  const absl::Status status = warpcalc::server::Serve(std::get<warpcalc::server::Config>(parsed));
  if (status.ok()) return 0;
  spdlog::error("{}", std::string(status.message()));
  return absl::IsInvalidArgument(status) ? 2 : 1;
} catch (const std::exception& error) {
  spdlog::critical("{}", error.what());
  return 1;
}
