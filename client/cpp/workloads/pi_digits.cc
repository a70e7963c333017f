#include "client/cpp/calls.h"
#include "warpcalc/arrays.h"

namespace warpcalc::client {

absl::StatusOr<v1::PiDigitsResponse> Client::PiDigits(const v1::PiDigitsRequest& request) const {
  return CallUnary<v1::PiDigitsResponse>(*this, "PiDigits", request);
}

absl::Status Client::PiDigitsStream(const v1::PiDigitsRequest& request,
                                    const Sink<v1::PiDigitsResponse>& sink) const {
  Operation operation(*this);
  v1::PiDigitsStreamRequest message;
  v1::PiDigitsRequest& rest = *message.mutable_run() = request;
  absl::Status taken;
  bool complete = false;
  const absl::Status status =
      operation.Retry(operation.servers().NextServer(), [&](const Route& route, bool& progressed) {
        const std::unique_ptr<Stream> stream = operation.servers().Open(route, "PiDigitsStream");
        stream->WriteOnly(message);
        for (v1::PiDigitsStreamResponse reply; stream->Read(reply); progressed = true) {
          if (reply.run().first_digit() != rest.skip())
            taken.Update(absl::InternalError("the server sent digits out of their order"));
          rest.set_skip(rest.skip() + reply.run().digits().size());
          complete = rest.skip() == rest.digits();
          if (taken.ok()) taken = sink(reply.run());
          if (!taken.ok()) operation.Stop();
        }
        const absl::Status finished = stream->Finish();
        return complete ? absl::OkStatus() : finished;
      });
  taken.Update(status);
  if (!complete) taken.Update(absl::InternalError("the server left digits unsent"));
  return taken;
}

absl::StatusOr<std::string> PiDigits(const Client& client, uint64_t digits) {
  v1::PiDigitsRequest request;
  request.set_digits(digits);
  std::string text = "3.";
  const absl::Status status =
      client.PiDigitsStream(request, [&](const v1::PiDigitsResponse& reply) {
        text.reserve(2 + digits);
        text += reply.digits();
        return absl::OkStatus();
      });
  if (!status.ok()) return status;
  return text;
}

}  // namespace warpcalc::client
