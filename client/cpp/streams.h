// The streams whose messages depend on each other, as Client describes them.
#pragma once

#include "client/cpp/operation.h"

namespace warpcalc::client {

absl::Status StreamPi(Operation& operation, const v1::PiRequest& request,
                      const Sink<v1::PiResponse>& sink);
absl::Status StreamScan(Operation& operation, const Source<v1::ScanRequest>& source,
                        const Sink<v1::ScanResponse>& sink);

}  // namespace warpcalc::client
