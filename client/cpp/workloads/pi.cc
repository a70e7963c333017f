#include <algorithm>
#include <random>

#include "client/cpp/calls.h"
#include "client/cpp/columns.h"
#include "warpcalc/arrays.h"

namespace warpcalc::client {
namespace {

// The most is a tenth of a second on a large card.
constexpr uint64_t kLeastRange = uint64_t{1} << 24;
constexpr uint64_t kMostRange = uint64_t{1} << 36;
constexpr uint64_t kRangesPerServer = 64;

void Add(const v1::PiResponse& more, v1::PiCounts& counts) {
  counts.set_samples(counts.samples() + more.samples());
  counts.set_hits(counts.hits() + more.hits());
  while (counts.replicate_hits_size() < more.replicate_hits_size()) counts.add_replicate_hits(0);
  for (int i = 0; i < more.replicate_hits_size(); ++i)
    counts.set_replicate_hits(i, counts.replicate_hits(i) + more.replicate_hits(i));
}

absl::Status RunWhole(Operation& operation, size_t lane, const v1::PiRequest& request,
                      const Sink<v1::PiResponse>& sink) {
  v1::PiStreamRequest message;
  v1::PiRequest& run = *message.mutable_run() = request;
  absl::Status taken;
  bool complete = false;
  const absl::Status status = operation.Retry(lane, [&](const Route& route, bool& progressed) {
    const std::unique_ptr<Stream> stream = operation.servers().Open(route, "PiStream");
    stream->WriteOnly(message);
    for (v1::PiStreamResponse reply; stream->Read(reply); progressed = true) {
      run.set_seed(reply.run().seed());
      run.clear_counted();
      Add(reply.run(), *run.mutable_counted());
      complete = reply.run().stop() != v1::PI_STOP_UNSPECIFIED;
      if (taken.ok()) taken = sink(reply.run());
      if (!taken.ok()) operation.Stop();
    }
    const absl::Status finished = stream->Finish();
    return complete ? absl::OkStatus() : finished;
  });
  return taken.ok() ? status : taken;
}

// Each range is counted by itself, and a server turns the sums so far into an estimate.
absl::Status RunInRanges(Operation& operation, v1::PiRequest whole,
                         const Sink<v1::PiResponse>& sink) {
  std::random_device entropy;
  if (!whole.has_seed()) whole.set_seed(std::uniform_int_distribution<uint64_t>()(entropy));
  const uint64_t length = std::clamp(
      whole.samples() / kRangesPerServer / operation.servers().count(), kLeastRange, kMostRange);
  const Source<v1::PiRequest> ranges = [&, sent = uint64_t{0}](v1::PiRequest& range) mutable {
    range = whole;
    range.set_first_sample(whole.first_sample() + sent);
    range.set_samples(std::min(length, whole.samples() - sent));
    sent += range.samples();
    return range.samples() > 0;
  };
  FanOut<v1::PiRequest, v1::PiResponse> fan_out(
      operation, ranges, [&](size_t lane, v1::PiRequest& range, auto& replies) {
        return RunWhole(operation, lane, range, [&](const v1::PiResponse& reply) {
          if (reply.stop() != v1::PI_STOP_UNSPECIFIED) replies.push_back(reply);
          return absl::OkStatus();
        });
      });

  v1::PiRequest so_far = whole;
  return fan_out.Run([&](const v1::PiResponse& range) {
    Add(range, *so_far.mutable_counted());
    so_far.set_samples(so_far.counted().samples());
    return RunWhole(operation, operation.servers().NextServer(), so_far, [&](v1::PiResponse sum) {
      *sum.mutable_usage() = range.usage();
      if (sum.samples() < whole.samples()) sum.clear_stop();
      return sink(sum);
    });
  });
}

}  // namespace

absl::StatusOr<v1::PiResponse> Client::Pi(const v1::PiRequest& request) const {
  return CallUnary<v1::PiResponse>(*this, "Pi", request);
}

absl::Status Client::PiStream(const v1::PiRequest& request,
                              const Sink<v1::PiResponse>& sink) const {
  Operation operation(*this);
  Servers& servers = operation.servers();
  const bool divides = servers.count() > 1 && !request.has_target_error() &&
                       !request.has_counted() && request.samples() > kLeastRange &&
                       request.samples() - 1 <= UINT64_MAX - request.first_sample();
  return divides ? RunInRanges(operation, request, sink)
                 : RunWhole(operation, servers.NextServer(), request, sink);
}

absl::StatusOr<v1::PiResponse> Pi(const Client& client, const v1::PiRequest& request) {
  v1::PiResponse last;
  v1::Usage usage;
  const absl::Status status = client.PiStream(request, [&](const v1::PiResponse& reply) {
    Append((last = reply).usage(), usage);
    return absl::OkStatus();
  });
  if (!status.ok()) return status;
  *last.mutable_usage() = usage;
  return last;
}

}  // namespace warpcalc::client
