#include <cmath>

#include "absl/strings/str_cat.h"
#include "gpu/pricing/paths/kernels.h"
#include "gpu/pricing/paths/simulator.h"
#include "server/codecs/pricing/book_codec.h"
#include "server/codecs/pricing/contract_message.h"
#include "server/codecs/workloads.h"

namespace warpcalc::server {
namespace {

namespace paths = pricing::paths;
using paths::Contract;
using paths::Simulator;

// A stream's part is planned within a few milliseconds, so that it can be cancelled soon.
constexpr uint64_t kMostPartBytes = 24 * kMiB;
// On a card that is 0.1 to 0.3 s.
constexpr int kTasksBetweenReplies = 3;

uint64_t ReplyBytesPerRow(const paths::Settings& settings) {
  return (settings.greeks ? 2 * paths::kFigures + 2 : 4) * sizeof(double) + 2;
}

class SimulatePart final : public TypedPart<v1::SimulateStreamResponse> {
 public:
  SimulatePart(std::shared_ptr<const ContractMessage> message, const RowCutter::Run& place,
               uint64_t host_bytes, const paths::Settings& settings, const CodecOptions& options)
      : message_(std::move(message)),
        place_(place),
        host_bytes_(host_bytes),
        settings_(settings),
        options_(options) {}

  uint64_t host_bytes() const override { return host_bytes_; }

  absl::StatusOr<Jobs> Prepare() override {
    std::vector<Contract> contracts(place_.rows.count);
    for (size_t i = 0; i < contracts.size(); ++i) contracts[i] = (*message_)[place_.rows.first + i];
    simulator_ = std::make_unique<Simulator>(contracts, settings_);
    return Continue();
  }

  Jobs Continue() override {
    if (options_.streaming && ++tasks_ % (kTasksBetweenReplies + 1) == 0) return {};
    Jobs jobs = simulator_->NextJobs();
    done_ = jobs.empty();
    return jobs;
  }

  absl::Status Encode(const Usage& usage) override {
    reply().set_first_row(place_.first_in_stream);
    reply().set_rows_done(done_ ? 0
                                : static_cast<double>(place_.rows.count) * simulator_->progress());
    v1::SimulateResponse& batch = *reply().mutable_batch();
    EncodeUsage(usage, *options_.device, *batch.mutable_usage());
    if (!done_) return absl::OkStatus();
    const std::array<std::array<google::protobuf::RepeatedField<double>*, 2>, paths::kFigures>
        figures = {{{batch.mutable_price(), batch.mutable_standard_error()},
                    {batch.mutable_delta(), batch.mutable_delta_standard_error()},
                    {batch.mutable_gamma(), batch.mutable_gamma_standard_error()},
                    {batch.mutable_theta(), batch.mutable_theta_standard_error()},
                    {batch.mutable_vega(), batch.mutable_vega_standard_error()},
                    {batch.mutable_rho(), batch.mutable_rho_standard_error()}}};
    for (const paths::Estimate& estimate : simulator_->results()) {
      batch.add_status(static_cast<v1::PriceStatus>(static_cast<int>(estimate.status) + 1));
      batch.add_method(static_cast<v1::PricingMethod>(estimate.method));
      batch.add_paths(estimate.paths);
      batch.add_bias(estimate.bias);
      for (int i = 0; i < (settings_.greeks ? paths::kFigures : 1); ++i) {
        figures[i][0]->Add(estimate.figures[i].mean);
        figures[i][1]->Add(estimate.figures[i].error);
      }
    }
    return absl::OkStatus();
  }

  bool has_more_replies() const override { return !done_; }

 private:
  std::shared_ptr<const ContractMessage> message_;
  RowCutter::Run place_;
  uint64_t host_bytes_;
  paths::Settings settings_;
  const CodecOptions& options_;
  std::unique_ptr<Simulator> simulator_;
  uint64_t tasks_ = 0;  // and replies between them
  bool done_ = false;
};

absl::StatusOr<paths::Settings> SettingsOf(const v1::SimulateRequest& request,
                                           const DeviceInfo& device) {
  const double target = request.target_error();
  if (!(target >= 0 && std::isfinite(target)))
    return InvalidField("target_error", absl::StrCat(target), "a number above 0, or 0 for none");
  WARPCALC_RETURN_IF_ERROR(CheckCount("paths", request.paths(), 0, paths::kMaxPaths));
  const uint64_t usual = target > 0 ? paths::kDefaultPathsForTarget : paths::kDefaultPaths;
  return paths::Settings{.paths = request.paths() > 0 ? request.paths() : usual,
                         .target_error = target,
                         .seed = request.seed(),
                         .greeks = request.options().greeks(),
                         .always_simulate = request.always_simulate(),
                         .device = device.kind,
                         .processors = static_cast<uint32_t>(device.processors)};
}

class SimulateCodec final : public TypedCodec<v1::SimulateStreamRequest> {
 public:
  using TypedCodec::TypedCodec;

  absl::StatusOr<std::unique_ptr<Part>> Next() override {
    if (!cutter_.has_more()) {
      message_.reset();
      return nullptr;
    }
    const uint64_t reply_bytes = ReplyBytesPerRow(settings_);
    const uint64_t most_bytes =
        options().streaming ? std::min(kMostPartBytes, options().part_host_bytes() / 2) : kTooLarge;
    const Range rest = cutter_.rest();
    uint64_t rows = 0;
    uint64_t bytes = 0;
    for (; rows < rest.count && bytes < most_bytes; ++rows) {
      bytes += Simulator::HostBytes((*message_)[rest.first + rows], settings_) +
               message_->bytes_per_row() + 3 * reply_bytes;
    }
    return std::make_unique<SimulatePart>(message_, cutter_.Cut(rows),
                                          bytes + Simulator::SharedHostBytes(rows, settings_),
                                          settings_, options());
  }

 private:
  absl::Status Take(std::shared_ptr<const Request> request) override {
    const absl::StatusOr<paths::Settings> settings = SettingsOf(*request, *options().device);
    if (!settings.ok()) return settings.status();
    const auto message = ContractMessage::Read(std::move(request));
    if (!message.ok()) return message.status();
    const uint64_t reply_bytes = (*message)->rows() * ReplyBytesPerRow(*settings);
    if (!options().streaming && reply_bytes > options().reply_bytes())
      return options().ReplyTooLarge(reply_bytes);
    settings_ = *settings;
    message_ = *message;
    cutter_.BeginMessage(message_->rows());
    return absl::OkStatus();
  }

  std::shared_ptr<const ContractMessage> message_;
  paths::Settings settings_;
  RowCutter cutter_;
};

// An Asian and a Bermudan, which need both kernels, and whose prices QuantLib finds by other means.
absl::Status TestSimulation(SelfTest& test) {
  const std::array contracts = {
      Contract{.option = {false, true, 100, 100, 0.05, 0, 0.2, 1},
               .product = paths::Product::kAsianArithmetic,
               .date_count = 12},
      Contract{
          .option = {false, false, 100, 110, 0.1, 0, 0.2, 1}, .bermudan = true, .date_count = 10}};
  Simulator simulator(contracts, {.paths = 1024, .device = test.device().kind});
  WARPCALC_RETURN_IF_ERROR(test.Finish(simulator));
  const auto is_near = [&](int row, double price, double within) {
    return std::fabs(simulator.results()[row].figures[paths::kPrice].mean - price) < within;
  };
  return SelfTest::Expect(is_near(0, 6.15604, 0.02) && is_near(1, 10.4795, 0.5), "simulated price");
}

void SetLimits(const DeviceInfo& /*device*/, v1::Limits& limits) {
  limits.set_paths(paths::kMaxPaths);
  limits.set_dates(paths::kMaxDates);
  limits.set_exercise_dates(paths::kMaxExerciseDates);
  limits.set_assets(paths::kMaxAssets);
}

}  // namespace

Workload SimulateWorkload() {
  return {.name = "simulate",
          .method = "Simulate",
          .stream = Messages::kManyEachWay,
          .kernels = {&paths::kWalk, &paths::kFit},
          .new_codec = NewCodec<SimulateCodec>,
          .self_test = TestSimulation,
          .set_limits = SetLimits};
}

}  // namespace warpcalc::server
