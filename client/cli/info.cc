#include <nlohmann/json.hpp>

#include "absl/strings/str_format.h"
#include "client/cli/commands.h"
#include "client/cli/numbers.h"

namespace warpcalc::cli {

Outcome Run(const client::Client& client, const InfoFlags& flags, std::ostream& out) {
  const absl::StatusOr<v1::GetInfoResponse> info = client.GetInfo();
  if (!info.ok()) return info.status();

  nlohmann::ordered_json json{{"version", info->version()},
                              {"device", info->device()},
                              {"device_name", info->device_name()},
                              {"workers", info->workers()}};
  std::string text =
      absl::StrFormat("warpcalcd %s on %s (%s), %d workers\nlimits:\n", info->version(),
                      info->device(), info->device_name(), info->workers());
  const google::protobuf::Descriptor& limits = *v1::Limits::descriptor();
  for (int i = 0; i < limits.field_count(); ++i) {
    const std::string name(limits.field(i)->name());
    const uint64_t value = v1::Limits::GetReflection()->GetUInt64(info->limits(), limits.field(i));
    const bool is_size = name.ends_with("_memory") || name.ends_with("_bytes");
    json["limits"][name] = value;
    text +=
        absl::StrFormat("  %-16s %s\n", name, is_size ? FormatBytes(value) : FormatNumber(value));
  }
  out << (flags.json ? json.dump() + '\n' : text);
  return 0;
}

}  // namespace warpcalc::cli
