#pragma once

#include "client/cpp/operation.h"

namespace warpcalc::client {

// Client::ScanStream, as one of an operation's calls. It starts on this lane.
absl::Status StreamScan(Operation& operation, size_t lane, const Source<v1::ScanRequest>& source,
                        const Sink<v1::ScanResponse>& sink);

}  // namespace warpcalc::client
