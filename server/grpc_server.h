#pragma once

#include <memory>
#include <string>

#include "server/access.h"
#include "server/call.h"
#include "server/memory_guard.h"
#include "server/metrics.h"
#include "warpcalc/v1/info.pb.h"

namespace warpcalc::server {

// Serves WarpcalcService, health and reflection. Its arguments outlive it.
class GrpcServer {
 public:
  struct Listener {
    std::string address;

    double max_connection_seconds = 0;
  };

  // Keeps to the limits in `info`.
  static absl::StatusOr<std::unique_ptr<GrpcServer>> Start(
      const Listener& listener, const Access& access, const Backend& backend, MemoryGuard& guard,
      Metrics& metrics, const DeviceInfo& device, const v1::GetInfoResponse& info);
  virtual ~GrpcServer() = default;

  virtual int port() const = 0;
  // Turns health to not serving, refuses new calls, cancels those still open after `grace_seconds`,
  // and returns when all have ended.
  virtual void Shutdown(double grace_seconds) = 0;
};

// Whether this gRPC buffers oversized messages whole and lacks later security fixes.
bool IsGrpcOutdated();

}  // namespace warpcalc::server
