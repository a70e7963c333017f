#include "server/codecs/pi_codec.h"

#include <algorithm>
#include <random>

#include "absl/strings/str_format.h"
#include "gpu/pi/estimate.h"
#include "gpu/pi/job.h"
#include "gpu/pi/kernels.h"

namespace warpcalc::server {
namespace {

constexpr double kSecondsBetweenReplies = 0.1;

uint64_t DrawSeed() {
  std::random_device source;
  return std::uniform_int_distribution<uint64_t>()(source);
}

}  // namespace

class PiCodec::RangePart final : public TypedPart<v1::PiStreamResponse> {
 public:
  RangePart(PiCodec& codec, const pi::Samples& samples)
      : codec_(codec), samples_through_(samples.last - codec.first_ + 1), count_(samples) {}

  uint64_t host_bytes() const override { return sizeof *this; }
  absl::StatusOr<Jobs> Prepare() override { return Jobs{&count_}; }

  absl::Status Encode(const Usage& usage) override {
    codec_.hits_ += count_.hits();
    const pi::Estimate estimate = pi::EstimateFromHits(codec_.hits_, samples_through_);
    reply().set_complete(samples_through_ == codec_.samples_);
    v1::PiResponse& run = *reply().mutable_run();
    run.set_estimate(estimate.value);
    run.set_low(estimate.low);
    run.set_high(estimate.high);
    run.set_samples(samples_through_);
    run.set_hits(codec_.hits_);
    run.set_seed(codec_.seed_);
    EncodeUsage(usage, *codec_.options().device, *run.mutable_usage());
    return absl::OkStatus();
  }

 private:
  PiCodec& codec_;
  uint64_t samples_through_;
  pi::HitCount count_;
};

absl::Status PiCodec::Take(std::shared_ptr<const Request> request) {
  first_ = request->first_sample();
  samples_ = request->samples();
  if (samples_ == 0) return InvalidField("samples", "0", "at least 1");
  if (samples_ - 1 > UINT64_MAX - first_) {
    return InvalidField(
        "samples", std::to_string(samples_),
        absl::StrFormat("at most %d, which takes first_sample to 2^64", 0 - first_));
  }
  seed_ = request->has_seed() ? request->seed() : DrawSeed();
  return absl::OkStatus();
}

absl::StatusOr<std::unique_ptr<Part>> PiCodec::Next() {
  if (handed_out_ == samples_) return nullptr;
  uint64_t count = samples_ - handed_out_;
  if (options().streaming) {
    const double rate = options().Rate(pi::kPlain);
    count = std::min(
        count, RoundUp(static_cast<uint64_t>(rate * kSecondsBetweenReplies), pi::kChunkSamples));
  }
  const uint64_t first = first_ + std::exchange(handed_out_, handed_out_ + count);
  return std::make_unique<RangePart>(*this, pi::Samples{seed_, first, first + (count - 1)});
}

}  // namespace warpcalc::server
