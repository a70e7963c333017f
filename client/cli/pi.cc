#include <unistd.h>

#include <nlohmann/json.hpp>

#include "absl/strings/str_format.h"
#include "client/cli/commands.h"
#include "client/cli/numbers.h"
#include "client/cli/report.h"

namespace warpcalc::cli {

Outcome Run(const client::Client& client, const PiFlags& flags, std::ostream& out) {
  v1::PiRequest request;
  request.set_samples(flags.samples.value_or(flags.target_error ? 0 : 1'000'000'000));
  if (flags.samples == 0U)
    return absl::InvalidArgumentError("--samples: got 0, expected at least 1");
  request.set_method(flags.method);
  if (flags.target_error) request.set_target_error(*flags.target_error);
  request.set_first_sample(flags.first_sample);
  if (flags.seed) request.set_seed(*flags.seed);

  const bool show_progress = isatty(STDERR_FILENO) != 0;
  Report report;
  v1::PiResponse result;
  const absl::Status status = client.PiStream(request, [&](const v1::PiResponse& response) {
    report.Add(response.usage());
    result = response;
    if (show_progress) {
      absl::FPrintF(stderr, "\r%.3g samples  %.10f +- %.1e\x1b[K", response.samples(),
                    response.estimate(), (response.high() - response.low()) / 2);
    }
    return absl::OkStatus();
  });
  if (show_progress) absl::FPrintF(stderr, "\r\x1b[K");
  if (!status.ok()) return status;

  const char* const stop = result.stop() == v1::PI_STOP_TARGET_ERROR ? "target_error"
                           : result.stop() == v1::PI_STOP_WORK_LIMIT ? "work_limit"
                                                                     : "samples";
  if (flags.json) {
    out << nlohmann::ordered_json{{"estimate", result.estimate()},
                                  {"low", result.low()},
                                  {"high", result.high()},
                                  {"samples", result.samples()},
                                  {"hits", result.hits()},
                                  {"seed", result.seed()},
                                  {"stop", stop}}
        << '\n';
  } else {
    out << absl::StrFormat(
        "estimate  %s\n95%%       %s to %s\nsamples   %d\nhits      %d\nseed      %d\nstop      "
        "%s\n",
        FormatNumber(result.estimate()), FormatNumber(result.low()), FormatNumber(result.high()),
        result.samples(), result.hits(), result.seed(), stop);
  }
  report.Print(result.samples(), "sample");
  return 0;
}

}  // namespace warpcalc::cli
