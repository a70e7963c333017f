// The two usual ways to call a workload, with their retries. `method` is the name of an RPC in
// service.proto.
#pragma once

#include "client/cpp/fan_out.h"

namespace warpcalc::client {

template <class Response>
absl::StatusOr<Response> CallUnary(const Client& client, const char* method,
                                   const Message& request) {
  const Operation operation(client);
  Servers& servers = operation.servers();
  Response response;
  const absl::Status status = operation.Retry(servers.NextServer(), [&](const Route& route, bool&) {
    return servers.Call(route, method, request, response);
  });
  if (!status.ok()) return status;
  return response;
}

// How requests and replies cross a stream, unless a workload says otherwise: each in one message.
struct WholeMessages {
  static void Write(const Message& request, Stream& stream) { stream.Write(request); }
  static bool Read(Stream& stream, Message& reply) { return stream.Read(reply); }
};

// Each request of the source is a chunk, and has a streaming call of its own, which takes any size
// and can be made again. In and Out are the stream's messages, which have a `batch`. Each chunk's
// own copy of `watch` sees its replies as they arrive, on any thread, even those of a try that
// fails.
template <class In, class Out, class Framing = WholeMessages, class Request, class Response>
absl::Status CallForEachChunk(
    const Client& client, const char* method, const Source<Request>& source,
    const Sink<Response>& sink, const std::function<void(const Out&)>& watch = [](const Out&) {}) {
  Operation operation(client);
  const auto ask = [&](size_t lane, Request& chunk, std::vector<Response>& replies) {
    In request;
    request.mutable_batch()->Swap(&chunk);
    const std::function<void(const Out&)> own_watch = watch;
    return operation.Retry(lane, [&](const Route& route, bool&) {
      replies.clear();
      const std::unique_ptr<Stream> stream = operation.servers().Open(route, method);
      Framing::Write(request, *stream);
      stream->EndWrites();
      for (Out reply; Framing::Read(*stream, reply);) {
        own_watch(reply);
        replies.push_back(std::move(*reply.mutable_batch()));
      }
      return stream->Finish();
    });
  };
  return FanOut<Request, Response>(operation, source, ask).Run(sink);
}

}  // namespace warpcalc::client
