#pragma once

#include <mutex>
#include <string>
#include <unordered_map>

#include "gpu/engine/task.h"
#include "prometheus/registry.h"

namespace prometheus {
class Counter;
}

namespace warpcalc::server {

// Who is using the device. Clients that have not been named count together, as "(other)".
// Thread-safe.
class ClientMetrics {
 public:
  ClientMetrics(prometheus::Registry& registry, size_t most_names);

  // Gives the client series of its own, unless it has them or `most_names` have been given.
  void Name(ClientId client, const std::string& name);
  void CountCall(ClientId client, bool refused);
  void CountDeviceTime(ClientId client, double seconds);

 private:
  struct Series {
    prometheus::Counter* device_seconds = nullptr;
    prometheus::Counter* calls = nullptr;
    prometheus::Counter* refusals = nullptr;
  };

  Series AddSeries(const std::string& label);
  Series SeriesOf(ClientId client);

  prometheus::Registry& registry_;
  const size_t most_names_;
  const Series other_;

  std::mutex mutex_;  // guards named_
  std::unordered_map<ClientId, Series> named_;
};

}  // namespace warpcalc::server
