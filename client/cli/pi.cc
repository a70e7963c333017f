#include <unistd.h>

#include <nlohmann/json.hpp>

#include "absl/strings/str_format.h"
#include "client/cli/commands.h"
#include "client/cli/numbers.h"
#include "client/cli/report.h"

namespace warpcalc::cli {

Outcome Run(const client::Client& client, const PiFlags& flags, std::ostream& out) {
  v1::PiRequest request;
  request.set_samples(flags.samples);
  request.set_first_sample(flags.first_sample);
  if (flags.seed) request.set_seed(*flags.seed);

  const bool show_progress = isatty(STDERR_FILENO) != 0;
  Report report;
  v1::PiResponse result;
  const absl::Status status = client.PiStream(request, [&](const v1::PiResponse& response) {
    report.Add(response.usage());
    result = response;
    if (show_progress) {
      const double done =
          static_cast<double>(response.samples()) / static_cast<double>(flags.samples);
      absl::FPrintF(stderr, "\r%5.1f%%  %.10f", 100 * done, response.estimate());
    }
    return absl::OkStatus();
  });
  if (show_progress) absl::FPrintF(stderr, "\r\x1b[K");
  if (!status.ok()) return status;

  if (flags.json) {
    out << nlohmann::ordered_json{{"estimate", result.estimate()}, {"low", result.low()},
                                  {"high", result.high()},         {"samples", result.samples()},
                                  {"hits", result.hits()},         {"seed", result.seed()}}
        << '\n';
  } else {
    out << absl::StrFormat(
        "estimate  %s\n95%%       %s to %s\nsamples   %d\nhits      %d\nseed      %d\n",
        FormatNumber(result.estimate()), FormatNumber(result.low()), FormatNumber(result.high()),
        result.samples(), result.hits(), result.seed());
  }
  report.Print(result.samples(), "sample");
  return 0;
}

}  // namespace warpcalc::cli
