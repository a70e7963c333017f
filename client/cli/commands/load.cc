#include "client/load/load.h"

#include <memory>

#include "client/cli/commands/commands.h"
#include "client/cli/io/printer.h"
#include "client/cli/text/numbers.h"

namespace warpcalc::cli {
namespace {

Flag Number(std::string names, std::string value, std::string help, double& target) {
  return {std::move(names), std::move(value), std::move(help), [&target](const std::string& text) {
            const std::optional<double> number = ParseNumber<double>(text);
            target = number.value_or(0);
            return number ? "" : "a number";
          }};
}

std::vector<Fact> FactsOf(const load::Outcome& outcome) {
  const load::Tally& all = outcome.total;
  const auto rounded = [](double value) { return absl::StrFormat("%.4g", value); };
  std::vector<Fact> facts = {
      {"seconds", rounded(outcome.seconds)},
      {"ok", FormatNumber(all.right.count())},
      {"refused", FormatNumber(all.refused.count())},
      {"expired", FormatNumber(all.expired)},
      {"wrong", FormatNumber(all.wrong)},
      {"failed", FormatNumber(all.failed)},
      {"ok_per_second",
       absl::StrFormat("%.1f", static_cast<double>(all.right.count()) / outcome.seconds)}};
  for (const auto& [name, share] : {std::pair("p50", 0.5), {"p90", 0.9}, {"p99", 0.99}, {"max", 1}})
    facts.push_back({name + std::string("_seconds"), rounded(all.right.Quantile(share))});
  facts.push_back({"refusal_p50_seconds", rounded(all.refused.Quantile(0.5))});
  for (const auto& [workload, own] : outcome.by_workload) {
    facts.push_back({workload + "_ok", FormatNumber(own.right.count())});
    facts.push_back({workload + "_p99_seconds", rounded(own.right.Quantile(0.99))});
  }
  return facts;
}

Outcome Run(load::Plan plan, double call_seconds, const Context& context) {
  plan.options = context.options;
  plan.options.timeout_seconds.reset();
  if (call_seconds != 0) plan.options.timeout_seconds = call_seconds;
  const absl::StatusOr<load::Outcome> outcome = load::Run(plan);
  WARPCALC_TRY(outcome.status());
  WARPCALC_TRY(PrintFacts(FactsOf(*outcome), context.output));
  if (outcome->first_failure.ok()) return 0;
  return absl::InternalError("the first call to fail said: " +
                             std::string(outcome->first_failure.message()));
}

}  // namespace

Command LoadCommand() {
  const auto plan = std::make_shared<load::Plan>();
  const auto call_seconds = std::make_shared<double>(0);
  return {
      .name = "load",
      .summary = "Drive a server with checked calls, and report throughput and latency",
      .examples = {"warpcalc load --seconds 5",
                   "warpcalc load --mix price=9,bigint --size 1000 --rate 200 --concurrency 64"},
      .flags = {Text("--mix", "NAME[=WEIGHT],...",
                     "Of " + load::WorkloadNames(", ", " and ") + " (default: all alike)",
                     plan->mix),
                Count("--size", "Rows, items or thousands of samples in a call (default: 1)",
                      UINT64_MAX, [plan](uint64_t size) { plan->size = size; }),
                Count("--concurrency", "The most calls at once (default: 8)", UINT32_MAX,
                      [plan](uint64_t callers) { plan->concurrency = callers; }),
                Number("--rate", "R", "Calls a second (default: as many as are answered)",
                       plan->rate),
                Number("--seconds", "S", "When to stop (default: 10)", plan->seconds),
                Count("--calls", "Stop after this many, if that is sooner", UINT64_MAX,
                      [plan](uint64_t calls) { plan->calls = calls; }),
                Number("--deadline", "S", "For each call", *call_seconds),
                Number("--cancel", "SHARE", "Give up on this share of the calls within 2 ms",
                       plan->cancel_share),
                Count("--reconnect-every", "Replace a connection after so many calls", UINT64_MAX,
                      [plan](uint64_t calls) { plan->reconnect_every = calls; })},
      .run = [=](const Context& context) { return Run(*plan, *call_seconds, context); }};
}

}  // namespace warpcalc::cli
