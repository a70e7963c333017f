#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>

#include "client/cli/commands/commands.h"
#include "client/cli/io/printer.h"
#include "client/cli/io/report.h"
#include "client/cli/text/numbers.h"
#include "warpcalc/client.h"

namespace warpcalc::cli {
namespace {

constexpr uint64_t kUsualSamples = 1'000'000'000;

struct PiFlags {
  std::optional<uint64_t> samples;
  v1::PiMethod method = v1::PI_METHOD_PLAIN;
  std::optional<double> target_error;
  std::optional<uint64_t> seed;
  uint64_t first_sample = 0;
  std::optional<uint64_t> digits;
};

// The error falls as the square root of the samples, or for Sobol points as their power of 3/4.
void ShowProgress(const v1::PiRequest& request, const v1::PiResponse& so_far, Console& console) {
  const double error = (so_far.high() - so_far.low()) / 2;
  double done = 0;
  if (request.samples() > 0)
    done = static_cast<double>(so_far.samples()) / static_cast<double>(request.samples());
  if (request.has_target_error() && error > 0) {
    const double power = request.method() == v1::PI_METHOD_SOBOL ? 4.0 / 3 : 2;
    done = std::max(done, std::pow(request.target_error() / error, power));
  }
  console.ShowProgress(done, absl::StrFormat("%.3g samples  %.10f +- %.1e", so_far.samples(),
                                             so_far.estimate(), error));
}

Outcome PrintDigits(uint64_t digits, const Context& context) {
  v1::PiDigitsRequest request;
  request.set_digits(digits);
  const bool json = context.output.format() == Format::kJson;
  Report report(context.console, "digit");
  context.console.ShowProgress(std::nullopt, "computing and checking");
  std::optional<v1::Usage> usage;
  WARPCALC_TRY(context.client.PiDigitsStream(request, [&](const v1::PiDigitsResponse& reply) {
    if (context.output.is_terminal()) {
      context.console.EndProgress();  // erasing a bar would erase the digits on its line
    } else {
      context.console.ShowProgress(
          static_cast<double>(reply.first_digit()) / static_cast<double>(digits),
          absl::StrFormat("%d digits done", reply.first_digit()));
    }
    if (!usage) {
      usage = reply.usage();
      WARPCALC_TRY(context.output.Write(json ? R"({"pi":"3.)" : "3."));
    }
    return context.output.Write(reply.digits());
  }));
  WARPCALC_TRY(context.output.Write(json ? "\"}\n" : "\n"));
  report.Add(usage.value_or(v1::Usage()), digits);
  report.Print();
  return 0;
}

Outcome Run(const PiFlags& flags, const Context& context) {
  if (flags.digits) {
    if (flags.samples || flags.target_error || flags.seed || flags.first_sample > 0 ||
        flags.method != v1::PI_METHOD_PLAIN)
      return Invalid("--digits draws no points, so it takes none of the flags for them");
    return PrintDigits(*flags.digits, context);
  }
  if (flags.samples == 0U) return Invalid("--samples: got 0, expected at least 1");
  v1::PiRequest request;
  request.set_samples(flags.samples.value_or(flags.target_error ? 0 : kUsualSamples));
  request.set_method(flags.method);
  if (flags.target_error) request.set_target_error(*flags.target_error);
  request.set_first_sample(flags.first_sample);
  if (flags.seed) request.set_seed(*flags.seed);

  Report report(context.console, "sample");
  report.Sending(request.samples(), 1);
  v1::PiResponse result;
  WARPCALC_TRY(context.client.PiStream(request, [&](const v1::PiResponse& response) {
    report.Add(response.usage(), response.samples() - result.samples());
    ShowProgress(request, result = response, context.console);
    return absl::OkStatus();
  }));

  const char* const stop = result.stop() == v1::PI_STOP_TARGET_ERROR ? "target_error"
                           : result.stop() == v1::PI_STOP_WORK_LIMIT ? "work_limit"
                                                                     : "samples";
  std::vector<Fact> facts = {{"estimate", FormatNumber(result.estimate())},
                             {"low", FormatNumber(result.low())},
                             {"high", FormatNumber(result.high())},
                             {"samples", FormatNumber(result.samples())},
                             {"hits", FormatNumber(result.hits())},
                             {"seed", FormatNumber(result.seed())},
                             {"stop", stop, false}};
  if (context.output.format() == Format::kTable) {
    facts[1] = {"95%", facts[1].value + " to " + facts[2].value};
    facts.erase(facts.begin() + 2);
  }
  WARPCALC_TRY(PrintFacts(facts, context.output));
  report.Print();
  return 0;
}

}  // namespace

Command PiCommand() {
  const auto flags = std::make_shared<PiFlags>();
  const auto take_target = [flags](const std::string& text) {
    flags->target_error = ParseNumber<double>(text);
    return flags->target_error ? "" : "a number";
  };
  return {.name = "pi",
          .summary = "Print the digits of pi, or estimate it from random points",
          .examples = {"warpcalc pi --digits 1e6 -o pi.txt", "warpcalc pi --samples 1e10 --seed 1",
                       "warpcalc pi --method sobol --target-error 1e-7 --json"},
          .flags = {Count("--digits", "Print so many decimals, cut and not rounded", UINT64_MAX,
                          [flags](uint64_t count) { flags->digits = count; }),
                    Count("--samples",
                          "How many points to draw (default: 1e9); with --target-error, the most",
                          UINT64_MAX, [flags](uint64_t count) { flags->samples = count; }),
                    Choice<v1::PiMethod>(
                        "--method", "sobol needs far fewer points (default: plain)", flags->method,
                        {{"plain", v1::PI_METHOD_PLAIN}, {"sobol", v1::PI_METHOD_SOBOL}}),
                    {"--target-error", "E", "Stop once the 95% half-width is at most this",
                     take_target},
                    Count("--seed", "The generator's key; drawn by the server if left out",
                          UINT64_MAX, [flags](uint64_t seed) { flags->seed = seed; }),
                    Count("--first-sample", "Where in the seed's sequence to start", UINT64_MAX,
                          [flags](uint64_t first) { flags->first_sample = first; })},
          .run = [flags](const Context& context) { return Run(*flags, context); }};
}

}  // namespace warpcalc::cli
