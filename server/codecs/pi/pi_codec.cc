#include <algorithm>
#include <cmath>
#include <random>

#include "absl/strings/str_format.h"
#include "gpu/pi/kernels.h"
#include "gpu/pi/run.h"
#include "server/codecs/common/columns.h"
#include "server/codecs/common/typed_codec.h"
#include "server/codecs/workloads.h"
#include "warpcalc/v1/pi.pb.h"

namespace warpcalc::server {
namespace {

// A run is one part. In a stream it replies along the way.
class PiCodec final : public TypedCodec<v1::PiStreamRequest> {
 public:
  using TypedCodec::TypedCodec;

  absl::StatusOr<std::unique_ptr<Part>> Next() override { return std::move(part_); }

 private:
  absl::Status Take(std::shared_ptr<const Request> request) override;

  std::unique_ptr<Part> part_;
};

constexpr double kSecondsBetweenReplies = 0.1;

uint64_t DrawSeed() {
  std::random_device source;
  return std::uniform_int_distribution<uint64_t>()(source);
}

class RunPart final : public TypedPart<v1::PiStreamResponse> {
 public:
  struct Plan {
    pi::Method method;
    pi::Samples samples;
    std::optional<double> target_error;
    v1::PiStop at_the_end;  // of the samples
    uint64_t samples_per_reply;
  };

  RunPart(const Plan& plan, const DeviceInfo& device)
      : plan_(plan), device_(device), run_(plan.method, plan.samples, plan.target_error) {}

  uint64_t host_bytes() const override { return sizeof *this + sizeof(pi::Scrambles); }

  absl::Status Resume(const v1::PiCounts& counted) {
    replied_ = counted.samples();
    if (run_.Resume({counted.hits(), counted.samples()}, SpanOf(counted.replicate_hits())))
      return absl::OkStatus();
    return InvalidField("counted", "counts that this run cannot have",
                        "those of replies with the same method, for its first samples");
  }

  absl::StatusOr<Jobs> Prepare() override { return Continue(); }

  Jobs Continue() override { return run_.NextJobs(AddSizes(replied_, plan_.samples_per_reply)); }

  absl::Status Encode(const Usage& usage) override {
    replied_ = run_.total().samples;
    const pi::Estimate estimate = run_.estimate();
    v1::PiResponse& run = *reply().mutable_run();
    run.Clear();
    run.set_estimate(estimate.value);
    run.set_low(estimate.low);
    run.set_high(estimate.high);
    run.set_samples(replied_);
    run.set_hits(run_.total().hits);
    run.set_seed(plan_.samples.seed);
    for (const pi::Tally& replicate : run_.replicates()) run.add_replicate_hits(replicate.hits);
    if (run_.is_complete())
      run.set_stop(run_.reached_target() ? v1::PI_STOP_TARGET_ERROR : plan_.at_the_end);
    EncodeUsage(usage, device_, *run.mutable_usage());
    return absl::OkStatus();
  }

  bool has_more_replies() const override { return !run_.is_complete(); }

 private:
  Plan plan_;
  const DeviceInfo& device_;
  pi::Run run_;
  uint64_t replied_ = 0;  // samples
};

absl::Status PiCodec::Take(std::shared_ptr<const Request> request) {
  WARPCALC_RETURN_IF_ERROR(
      CheckEnum("method", request->method(), *v1::PiMethod_descriptor(), Unspecified::kAllowed));
  RunPart::Plan plan{
      .method = request->method() == v1::PI_METHOD_SOBOL ? pi::Method::kSobol : pi::Method::kPlain,
      .at_the_end = v1::PI_STOP_SAMPLES};
  const uint64_t first = request->first_sample();
  uint64_t samples = request->samples();
  if (samples == 0 && !request->has_target_error())
    return InvalidField("samples", "0", "at least 1, or a target_error");
  if (samples > 0 && samples - 1 > UINT64_MAX - first) {
    return InvalidField("samples", std::to_string(samples),
                        absl::StrFormat("at most %d, which takes first_sample to 2^64", 0 - first));
  }

  const double rate = options().Rate(pi::KernelOf(plan.method));
  if (request->has_target_error()) {
    const double target = plan.target_error.emplace(request->target_error());
    if (!(target > 0) || !std::isfinite(target))
      return InvalidField("target_error", absl::StrFormat("%g", target), "a number above 0");
    uint64_t limit = 0;  // the last count within it at which the target is tested
    while (static_cast<double>(pi::NextTest(plan.method, limit)) <= rate * kMaxWorkSeconds)
      limit = pi::NextTest(plan.method, limit);
    if (samples == 0 || samples > limit) {
      if (const double needed = pi::SamplesFor(plan.method, target);
          needed > static_cast<double>(limit)) {
        return WithDetail(
            absl::ResourceExhaustedError(absl::StrFormat(
                "work_seconds: a target_error of %g needs about %.2g samples and the limit allows "
                "%.2g; raise the target%s",
                target, needed, limit,
                plan.method == pi::Method::kPlain ? " or use the sobol method" : "")),
            {.field = "work_seconds",
             .limit = kMaxWorkSeconds,
             .needed = static_cast<uint64_t>(std::min(
                 std::ceil(needed / static_cast<double>(limit) * kMaxWorkSeconds), 1e18))});
      }
      samples = std::min(limit - 1, UINT64_MAX - first) + 1;
      if (samples == limit) plan.at_the_end = v1::PI_STOP_WORK_LIMIT;
    }
  }
  plan.samples = {request->has_seed() ? request->seed() : DrawSeed(), first, first + (samples - 1)};
  plan.samples_per_reply = options().streaming
                               ? RoundUp(static_cast<uint64_t>(rate * kSecondsBetweenReplies),
                                         pi::kReplicates * pi::kSobolChunkPoints)
                               : kTooLarge;
  if (request->counted().samples() > 0 && !request->has_seed())
    return InvalidField("seed", "nothing", "the seed of the samples in `counted`");
  auto part = std::make_unique<RunPart>(plan, *options().device);
  WARPCALC_RETURN_IF_ERROR(part->Resume(request->counted()));
  part_ = std::move(part);
  return absl::OkStatus();
}

absl::Status TestPi(SelfTest& test) {
  for (const auto& [method, hits] :
       {std::pair(pi::Method::kPlain, 78696U), {pi::Method::kSobol, 78499U}}) {
    pi::Run run(method, {.seed = 1, .first = 0, .last = 99'999}, std::nullopt);
    WARPCALC_RETURN_IF_ERROR(test.Finish(run));
    WARPCALC_RETURN_IF_ERROR(SelfTest::Expect(run.total().hits == hits, "count of hits"));
  }
  return absl::OkStatus();
}

}  // namespace

Workload PiWorkload() {
  return {.name = "pi",
          .method = "Pi",
          .stream = Messages::kManyReplies,
          .kernels = {&pi::kPlain, &pi::kSobol},
          .new_codec = NewCodec<PiCodec>,
          .self_test = TestPi};
}

}  // namespace warpcalc::server
