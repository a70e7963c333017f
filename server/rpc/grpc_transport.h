// Connects a gRPC reactor to a Call. Only grpc_server.cc includes this.
#pragma once

#include <grpcpp/generic/async_generic_service.h>
#include <grpcpp/support/proto_buffer_reader.h>

#include "gpu/core/clock.h"
#include "server/call/call.h"
#include "server/codecs/common/workload.h"
#include "server/memory/memory_guard.h"
#include "server/observe/metrics.h"
#include "server/rpc/end_of_input.h"
#include "server/rpc/gate.h"
#include "server/rpc/grpc_status.h"

namespace warpcalc::server {

struct CallEnvironment {
  Backend backend;
  Gate& gate;
  MemoryGuard& guard;
  Metrics& metrics;
  const DeviceInfo& device;
  uint64_t message_bytes;
};

// gRPC takes over the reply's memory.
inline grpc::ByteBuffer ToBuffer(WireReply reply) {
  const auto slice = [](Payload& payload) {
    const size_t size = payload.bytes().size();
    return size == 0 ? grpc::Slice() : grpc::Slice(payload.Release(), size, Payload::Free);
  };
  const size_t count = reply.tail.bytes().empty() ? 1 : 2;
  const std::array slices = {slice(reply.head), slice(reply.tail)};
  return {slices.data(), count};
}

// On the wire every call is a two-way stream. Serving it as one lets a call be refused before its
// request is read, and while it is. Owns the call, and deletes itself when gRPC is done with it.
class GrpcTransport final : public grpc::ServerGenericBidiReactor, public Transport {
 public:
  GrpcTransport(const CallEnvironment& environment, const Workload& workload, Messages messages,
                grpc::CallbackServerContext& context)
      : environment_(environment),
        workload_(workload.name),
        messages_(messages),
        context_(context),
        started_(Now()),
        // With no deadline gRPC gives the clock's last instant, which serves as well.
        deadline_(started_ + std::chrono::duration<double>(context.deadline() -
                                                           std::chrono::system_clock::now())
                                 .count()),
        visit_(environment.gate.Enter(context, workload.name)) {
    const ClientId client = visit_.client;
    std::unique_ptr<WireCodec> codec =
        workload.new_codec({!is_unary(), &environment.device, &environment.backend.admission,
                            client, environment.message_bytes});
    codec_ = codec.get();
    call_ = std::make_shared<Call>(environment.backend, std::move(codec), *this, client, deadline_);
    const absl::Status status = !visit_.place.ok() || environment.guard.HasRoomFor(client)
                                    ? visit_.place.status()
                                    : TooManyMessages();
    entry_ = environment.guard.Add(call_);
    status.ok() ? call_->Start() : call_->Refuse(status);
  }

 private:
  bool is_unary() const { return messages_ == Messages::kOneEachWay; }
  bool has_one_request() const { return messages_ != Messages::kManyEachWay; }

  void Read() override {
    if (std::exchange(has_read_, true) && has_one_request()) return call_->OnRead(nullptr);
    StartRead(&incoming_);
  }

  void OnReadDone(bool ok) override {
    if (!ok && context_.IsCancelled()) return call_->OnCancelled();
    if (!ok) {
      return CheckEndOfInput(
          context_.c_call(), [call = call_, one = has_one_request()](bool cancelled) {
            if (cancelled) return call->OnCancelled();
            one ? call->Refuse(InvalidField("message", "nothing", "one")) : call->OnRead(nullptr);
          });
    }
    visit_.report.request_bytes += incoming_.Length();
    // Copying a ByteBuffer copies only a reference.
    WireMessage message{incoming_.Length(), [bytes = incoming_]() mutable {
                          return std::make_unique<grpc::ProtoBufferReader>(&bytes);
                        }};
    incoming_.Clear();
    call_->OnRead([codec = codec_, message = std::move(message)]() mutable {
      codec->Deliver(std::move(message));
    });
  }

  // A unary call's reply waits, to be sent together with its status.
  void Write(Part& part) override {
    auto& reply = static_cast<WirePart&>(part);
    if (const std::optional<double> seconds = reply.QueueSeconds())
      environment_.metrics.CountQueueTime(workload_, *seconds);
    outgoing_ = ToBuffer(reply.TakeReply(!is_unary()));
    visit_.report.reply_bytes += outgoing_.Length();
    if (!is_unary()) return StartWrite(&outgoing_);
    unsent_ = environment_.backend.admission.Charge(call_->client(), outgoing_.Length());
    call_->OnWritten(true);
  }

  void OnWriteDone(bool ok) override {
    outgoing_.Clear();
    call_->OnWritten(ok);
  }

  void Abort() override { context_.TryCancel(); }

  void Finish(const absl::Status& status) override {
    // gRPC reports a passed deadline as a cancellation, and the client's own timer may be first.
    constexpr double kTimerSlack = 0.01;
    const bool timed_out = absl::IsCancelled(status) && Now() > deadline_ - kTimerSlack;
    CallReport& report = visit_.report;
    report.status = timed_out ? absl::DeadlineExceededError("the deadline passed") : status;
    report.times = call_->times();
    report.times.Enter(CallTimes::kSending);
    environment_.metrics.CountRequest(workload_, report.status.code(), Now() - started_);
    environment_.metrics.clients().CountCall(visit_.client, IsRefusal(status));
    if (status.ok() && is_unary()) return StartWriteAndFinish(&outgoing_, {}, grpc::Status::OK);
    grpc::ServerGenericBidiReactor::Finish(ToGrpc(report.status, context_));
  }

  void OnCancel() override { call_->OnCancelled(); }

  void OnDone() override {
    environment_.guard.Remove(entry_);
    environment_.gate.Leave(visit_);
    delete this;
  }

  const CallEnvironment& environment_;
  const char* workload_;
  Messages messages_;
  grpc::CallbackServerContext& context_;
  double started_;
  double deadline_;
  Gate::Visit visit_;
  Admission::Ticket unsent_;  // gRPC holds a unary reply for as long as the client leaves it unread
  grpc::ByteBuffer incoming_;
  grpc::ByteBuffer outgoing_;
  bool has_read_ = false;
  WireCodec* codec_ = nullptr;  // owned by call_
  std::shared_ptr<Call> call_;
  MemoryGuard::Entry entry_;
};

}  // namespace warpcalc::server
