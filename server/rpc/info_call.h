// Serves the calls that compute nothing. Only grpc_server.cc includes this.
#pragma once

#include <grpcpp/generic/async_generic_service.h>

#include "server/rpc/gate.h"
#include "server/rpc/grpc_status.h"

namespace warpcalc::server {

// Answers each message with a function of its bytes, and deletes itself when gRPC is done with it.
class InfoCall final : public grpc::ServerGenericBidiReactor {
 public:
  using Answer = std::function<absl::StatusOr<std::string>(const std::string&)>;

  InfoCall(Gate& gate, grpc::CallbackServerContext& context, const char* name, bool streaming,
           Answer answer)
      : gate_(gate),
        context_(context),
        streaming_(streaming),
        answer_(std::move(answer)),
        visit_(gate.Enter(context, name)) {
    visit_.place.ok() ? Read() : End(visit_.place.status());
  }

 private:
  static constexpr uint64_t kMostBytes = 4 * kKiB;

  void Read() {
    visit_.report.times.Enter(CallTimes::kReceiving);
    StartRead(&bytes_);
  }

  void OnReadDone(bool ok) override {
    visit_.report.times.Enter(CallTimes::kOnHost);
    if (!ok) return End(streaming_ ? absl::OkStatus() : InvalidField("message", "nothing", "one"));
    visit_.report.request_bytes += bytes_.Length();
    if (bytes_.Length() > kMostBytes) {
      return End(NeverFits("message_bytes", bytes_.Length(), kMostBytes, "bytes",
                           "this method takes no more"));
    }
    grpc::Slice slice;
    if (!bytes_.DumpToSingleSlice(&slice).ok()) return End(absl::InternalError("a lost message"));
    const absl::StatusOr<std::string> reply = answer_({slice.begin(), slice.end()});
    if (!reply.ok()) return End(reply.status());
    slice = grpc::Slice(*reply);
    bytes_ = grpc::ByteBuffer(&slice, 1);
    visit_.report.reply_bytes += bytes_.Length();
    visit_.report.times.Enter(CallTimes::kSending);
    streaming_ ? StartWrite(&bytes_) : StartWriteAndFinish(&bytes_, {}, grpc::Status::OK);
  }

  void OnWriteDone(bool ok) override {
    bytes_.Clear();
    ok ? Read() : End(absl::CancelledError("the client went away"));
  }

  void OnDone() override {
    // As after an oversized message, which at first looks like the end of the input.
    if (context_.IsCancelled())
      visit_.report.status = absl::CancelledError("the call was cancelled");
    gate_.Leave(visit_);
    delete this;
  }

  void End(const absl::Status& status) {
    bytes_.Clear();  // a slow reader can put off OnDone
    visit_.report.status = status;
    Finish(ToGrpc(status, context_));
  }

  Gate& gate_;
  grpc::CallbackServerContext& context_;
  bool streaming_;
  Answer answer_;
  Gate::Visit visit_;
  grpc::ByteBuffer bytes_;  // the request, and then its reply
};

}  // namespace warpcalc::server
