#pragma once

#include <memory>
#include <string>

#include "server/access/live_access.h"
#include "server/call/call.h"
#include "server/memory/memory_guard.h"
#include "server/observe/metrics.h"
#include "server/rpc/connections.h"
#include "warpcalc/v1/info.pb.h"

namespace warpcalc::server {

// Serves WarpcalcService, health and reflection. Its dependencies outlive it.
class GrpcServer {
 public:
  struct Dependencies {
    const Config& config;
    const LiveAccess& access;
    Connections& connections;
    Backend backend;
    MemoryGuard& guard;
    Metrics& metrics;
    const DeviceInfo& device;
    const v1::GetInfoResponse& info;  // with the limits to keep to
  };

  static absl::StatusOr<std::unique_ptr<GrpcServer>> Start(const Dependencies& with);
  virtual ~GrpcServer() = default;

  virtual int port() const = 0;
  // Turns health to not serving, refuses new calls, cancels those still open after `grace_seconds`,
  // and returns when all have ended.
  virtual void Shutdown(double grace_seconds) = 0;
};

// Whether this gRPC buffers oversized messages whole and lacks later security fixes.
bool IsGrpcOutdated();

}  // namespace warpcalc::server
