// The server's limits, of which a small --host-memory lowers some. GetInfo reports them.
#pragma once

#include "gpu/core/sizes.h"

namespace warpcalc::server {

inline constexpr uint64_t kMaxMessageBytes = 64 * kMiB;
inline constexpr uint64_t kMaxQueuedRequests = 4096;
inline constexpr uint64_t kMaxOpenCalls = 16384;
inline constexpr uint64_t kMaxConnections = 4096;
inline constexpr uint64_t kMaxCallsPerConnection = 1024;
inline constexpr uint64_t kMaxQueuedSeconds = 120;
inline constexpr uint64_t kMaxWorkSeconds = 3600;
// A stock gRPC client accepts 4 MiB; the rest is room for a reply's fixed fields.
inline constexpr uint64_t kStreamReplyBytes = 4 * kMiB - 4 * kKiB;

}  // namespace warpcalc::server
