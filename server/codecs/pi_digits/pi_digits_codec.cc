#include <algorithm>

#include "absl/strings/str_cat.h"
#include "gpu/bigint/kernels.h"
#include "gpu/pi_digits/expansion.h"
#include "gpu/pi_digits/kernels.h"
#include "server/codecs/common/typed_codec.h"
#include "server/codecs/workloads.h"
#include "warpcalc/v1/pi_digits.pb.h"

namespace warpcalc::server {
namespace {

using pi_digits::Expansion;

// The first reply is short, so that a reader has digits to show at once.
constexpr uint64_t kDigitsInFirstReply = 64 * kKiB;
constexpr uint64_t kDigitsInStreamReply = 2 * kMiB;

// One task computes all the digits, so a slow reader holds the host's memory but not the device's.
class DigitsPart final : public TypedPart<v1::PiDigitsStreamResponse> {
 public:
  DigitsPart(const v1::PiDigitsRequest& request, const CodecOptions& options)
      : device_(*options.device),
        digits_(request.digits()),
        next_(request.skip()),
        most_in_reply_(
            std::min(digits_ - next_, options.streaming ? kDigitsInStreamReply : kTooLarge)),
        in_next_reply_(options.streaming ? kDigitsInFirstReply : most_in_reply_) {}

  // A reply is a string and then its copy on the wire.
  uint64_t host_bytes() const override {
    return Expansion::HostBytes(digits_) + 2 * most_in_reply_;
  }

  absl::StatusOr<Jobs> Prepare() override {
    expansion_ = std::make_unique<Expansion>(digits_, bigint::PlanOptions{device_.kind});
    return expansion_->jobs();
  }

  absl::Status Encode(const Usage& usage) override {
    const absl::StatusOr<std::string_view> decimals = expansion_->Decimals();
    if (!decimals.ok()) return decimals.status();
    v1::PiDigitsResponse& run = *reply().mutable_run();
    run.set_first_digit(next_);
    run.mutable_digits()->assign(
        decimals->substr(next_, std::exchange(in_next_reply_, most_in_reply_)));
    next_ += run.digits().size();
    EncodeUsage(usage, device_, *run.mutable_usage());
    return absl::OkStatus();
  }

  bool has_more_replies() const override { return next_ < digits_; }

 private:
  const DeviceInfo& device_;
  uint64_t digits_;
  uint64_t next_;
  uint64_t most_in_reply_;
  uint64_t in_next_reply_;
  std::unique_ptr<Expansion> expansion_;
};

class PiDigitsCodec final : public TypedCodec<v1::PiDigitsStreamRequest> {
 public:
  using TypedCodec::TypedCodec;

  absl::StatusOr<std::unique_ptr<Part>> Next() override { return std::move(part_); }

 private:
  absl::Status Take(std::shared_ptr<const Request> request) override {
    const uint64_t digits = request->digits();
    const uint64_t most = pi_digits::MaxDigits(options().device->kind);
    WARPCALC_RETURN_IF_ERROR(CheckCount("digits", digits, 1, most));
    if (request->skip() >= digits)
      return InvalidField("skip", absl::StrCat(request->skip()),
                          absl::StrCat("fewer than the ", digits, " digits"));
    if (const uint64_t bytes = digits - request->skip() + kKiB;
        !options().streaming && bytes > options().reply_bytes())
      return options().ReplyTooLarge(bytes);
    part_ = std::make_unique<DigitsPart>(*request, options());
    return absl::OkStatus();
  }

  std::unique_ptr<Part> part_;
};

absl::Status TestPiDigits(SelfTest& test) {
  Expansion expansion(30, {test.device().kind});
  WARPCALC_RETURN_IF_ERROR(test.Run(expansion.jobs()));
  return SelfTest::Expect(expansion.Decimals().value_or("") == "141592653589793238462643383279",
                          "digit of pi");
}

void SetLimits(const DeviceInfo& device, v1::Limits& limits) {
  limits.set_pi_digits(pi_digits::MaxDigits(device.kind));
}

}  // namespace

Workload PiDigitsWorkload() {
  return {.name = "pi_digits",
          .method = "PiDigits",
          .stream = Messages::kManyReplies,
          .kernels = {&bigint::kPlanned, &pi_digits::kBellard},
          .new_codec = NewCodec<PiDigitsCodec>,
          .self_test = TestPiDigits,
          .set_limits = SetLimits};
}

}  // namespace warpcalc::server
