#include "client/cli/report.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "client/cli/numbers.h"

namespace warpcalc::cli {

void Report::Add(const v1::Usage& usage) {
  ++replies_;
  total_.set_device(usage.device());
  total_.set_kernel_seconds(total_.kernel_seconds() + usage.kernel_seconds());
  total_.set_peak_device_bytes(std::max(total_.peak_device_bytes(), usage.peak_device_bytes()));
}

void Report::Print(uint64_t count, std::string_view noun) const {
  if (replies_ == 0) return;
  const std::chrono::duration<double, std::milli> elapsed =
      std::chrono::steady_clock::now() - start_;
  const std::string overlap =
      replies_ > 1 ? absl::StrFormat(" over %d replies that overlap", replies_) : "";
  absl::FPrintF(stderr, "%d %s%s on %s in %.1f ms (kernels %.2f ms%s, device memory %s)\n", count,
                noun, count == 1 ? "" : "s", total_.device(), elapsed.count(),
                1e3 * total_.kernel_seconds(), overlap, FormatBytes(total_.peak_device_bytes()));
}

}  // namespace warpcalc::cli
