#pragma once

#include "client/cpp/servers.h"

namespace warpcalc::client {

// How big integers cross a stream. Those too long for one message go in several, each of which is a
// fragment.
struct Fragments {
  // The request is as before afterwards.
  static void Write(v1::BigintStreamRequest& request, Stream& stream);
  // Returns false if the call ends before a reply is complete.
  static bool Read(Stream& stream, v1::BigintStreamResponse& reply);
};

}  // namespace warpcalc::client
