#include "server/observe/client_metrics.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "prometheus/counter.h"
#include "server/observe/log.h"

namespace warpcalc::server {
namespace {

constexpr size_t kLongestLabel = 128;

// Prometheus drops a whole scrape for one label that is not UTF-8.
std::string LabelOf(const std::string& name) {
  std::string label = ValidUtf8(name.substr(0, kLongestLabel));
  std::ranges::replace_if(label, absl::ascii_iscntrl, '?');
  return label;
}

}  // namespace

ClientMetrics::ClientMetrics(prometheus::Registry& registry, size_t most_names)
    : registry_(registry), most_names_(most_names), other_(AddSeries("(other)")) {}

void ClientMetrics::Name(ClientId client, const std::string& name) {
  const std::scoped_lock lock(mutex_);
  if (named_.size() < most_names_ && !named_.contains(client))
    named_[client] = AddSeries(LabelOf(name));
}

void ClientMetrics::CountCall(ClientId client, bool refused) {
  const Series series = SeriesOf(client);
  series.calls->Increment();
  if (refused) series.refusals->Increment();
}

void ClientMetrics::CountDeviceTime(ClientId client, double seconds) {
  SeriesOf(client).device_seconds->Increment(seconds);
}

ClientMetrics::Series ClientMetrics::AddSeries(const std::string& label) {
  const auto add = [&](const char* name, const char* help) {
    return &prometheus::BuildCounter().Name(name).Help(help).Register(registry_).Add(
        {{"client", label}});
  };
  return {add("warpcalc_client_device_seconds_total", "Each client's share of the busy time."),
          add("warpcalc_client_requests_total", "Finished calls, by client."),
          add("warpcalc_client_refusals_total",
              "Calls turned away at a limit or for want of a token, by client.")};
}

ClientMetrics::Series ClientMetrics::SeriesOf(ClientId client) {
  const std::scoped_lock lock(mutex_);
  const auto found = named_.find(client);
  return found == named_.end() ? other_ : found->second;
}

}  // namespace warpcalc::server
