// Big integers too long for one message of a stream. Other workloads' messages go whole.
#pragma once

#include <functional>

#include "warpcalc/v1/bigint.pb.h"

namespace warpcalc::client {

// Returns false if a write did. The message is as before afterwards.
template <class Message>
bool WriteInParts(Message& message, const std::function<bool(const Message&)>& write) {
  return write(message);
}
template <>
bool WriteInParts(v1::BigintStreamRequest& message,
                  const std::function<bool(const v1::BigintStreamRequest&)>& write);

// Moves a reply into `whole`, and returns whether that is now complete.
template <class Message>
bool JoinParts(Message& reply, Message& whole) {
  whole.Swap(&reply);
  return true;
}
template <>
bool JoinParts(v1::BigintStreamResponse& reply, v1::BigintStreamResponse& whole);

}  // namespace warpcalc::client
