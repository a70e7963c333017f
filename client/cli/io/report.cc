#include "client/cli/io/report.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_format.h"
#include "client/cli/text/numbers.h"
#include "warpcalc/v1/common.pb.h"

namespace warpcalc::cli {

Report::Report(Console& console, std::string noun) : console_(console), noun_(std::move(noun)) {}

void Report::Sending(uint64_t count, std::optional<double> share) {
  sent_ += count;
  if (share && *share > 0) expected_ = static_cast<double>(sent_) / *share;
  ShowProgress();
}

void Report::Add(const v1::Usage& usage, uint64_t count) {
  ++replies_;
  done_ += count;
  device_ = usage.device();
  kernel_seconds_ += usage.kernel_seconds();
  peak_device_bytes_ = std::max(peak_device_bytes_, usage.peak_device_bytes());
  ShowProgress();
}

void Report::Worked(double count) {
  worked_ += count;
  ShowProgress();
}

void Report::ShowProgress() const {
  const double worked = worked_;
  const double done = std::max(static_cast<double>(done_), worked);
  const double expected = expected_;
  console_.ShowProgress(
      expected > (worked > 0 ? 0 : 1) ? std::optional(done / expected) : std::nullopt,
      absl::StrFormat("%d %ss done", static_cast<uint64_t>(done), noun_));
}

void Report::Print() const {
  console_.EndProgress();
  if (replies_ == 0) return;
  const std::chrono::duration<double, std::milli> elapsed =
      std::chrono::steady_clock::now() - start_;
  const std::string overlap =
      replies_ > 1 ? absl::StrFormat(" over %d replies that overlap", replies_) : "";
  console_.Say(absl::StrFormat("%d %s%s on %s in %.1f ms (kernels %.2f ms%s, device memory %s)",
                               done_.load(), noun_, done_ == 1 ? "" : "s", device_, elapsed.count(),
                               1e3 * kernel_seconds_, overlap, FormatBytes(peak_device_bytes_)));
}

}  // namespace warpcalc::cli
