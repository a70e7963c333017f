#pragma once

#include <span>
#include <vector>

#include "gpu/pricing/model/option.h"
#include "warpcalc/client.h"

namespace warpcalc::testing {

// Leaves out the cash dividends.
v1::PriceRequest PriceRequestOf(std::span<const pricing::Option> book);

// Odd operands of full length, with one b and one m for all rows.
v1::BigintRequest BigintRowsOf(v1::BigintOp op, int rows, int bytes);

// Shows each refusal as the server made it.
inline client::Client WithoutRetries(const std::string& address) {
  return client::Client({.address = address, .retry_seconds = 0});
}

// Sends the requests in turn.
template <class Request>
client::Source<Request> Each(const std::vector<Request>& requests) {
  return [&requests, next = size_t{0}](Request& request) mutable {
    if (next < requests.size()) request = requests[next];
    return next++ < requests.size();
  };
}

}  // namespace warpcalc::testing
