#pragma once

#include <span>
#include <vector>

#include "gpu/pricing/option.h"
#include "warpcalc/client.h"

namespace warpcalc::testing {

// Leaves out the cash dividends.
v1::PriceRequest PriceRequestOf(std::span<const pricing::Option> book);

// Sends the requests in turn.
template <class Request>
client::Source<Request> Each(const std::vector<Request>& requests) {
  return [&requests, next = size_t{0}](Request& request) mutable {
    if (next < requests.size()) request = requests[next];
    return next++ < requests.size();
  };
}

}  // namespace warpcalc::testing
