#include <string>
#include <vector>

#include "client/cli/commands/commands.h"
#include "client/cli/io/printer.h"
#include "client/cli/text/numbers.h"
#include "client/cli/text/words.h"
#include "warpcalc/client.h"

namespace warpcalc::cli {
namespace {

std::vector<Fact> LimitsOf(const v1::Limits& limits, bool for_people) {
  std::vector<Fact> facts;
  const google::protobuf::Descriptor& fields = *v1::Limits::descriptor();
  for (int i = 0; i < fields.field_count(); ++i) {
    const std::string name(fields.field(i)->name());
    const uint64_t value = v1::Limits::GetReflection()->GetUInt64(limits, fields.field(i));
    const bool is_size = name.ends_with("_memory") || name.ends_with("_bytes");
    facts.push_back({name, for_people && is_size ? FormatBytes(value) : FormatNumber(value)});
  }
  return facts;
}

absl::Status Print(const v1::GetInfoResponse& info, Output& output) {
  std::vector<Fact> facts = {{"version", info.version(), false},
                             {"device", info.device(), false},
                             {"device_name", info.device_name(), false},
                             {"workers", FormatNumber(info.workers())}};
  const std::vector<Fact> limits = LimitsOf(info.limits(), output.format() == Format::kTable);
  if (output.format() == Format::kJson)
    return output.Write('{' + JsonMembers(facts) + ",\"limits\":{" + JsonMembers(limits) + "}}\n");
  if (output.format() == Format::kCsv) {
    facts.insert(facts.end(), limits.begin(), limits.end());
    return PrintFacts(facts, output);
  }
  std::string text =
      Printable(absl::StrFormat("warpcalcd %s on %s (%s), %d workers", info.version(),
                                info.device(), info.device_name(), info.workers()));
  text += "\nlimits:\n";
  for (const Fact& limit : limits)
    absl::StrAppendFormat(&text, "  %-16s %s\n", limit.name, limit.value);
  return output.Write(text);
}

}  // namespace

Command InfoCommand() {
  return {.name = "info",
          .summary = "Show the server's device and limits",
          .examples = {"warpcalc --server gpu-host:50051 info", "warpcalc --local info --json"},
          .run = [](const Context& context) -> Outcome {
            const absl::StatusOr<v1::GetInfoResponse> info = context.client.GetInfo();
            WARPCALC_TRY(info.status());
            WARPCALC_TRY(Print(*info, context.output));
            return 0;
          }};
}

}  // namespace warpcalc::cli
