// Connects gRPC's three kinds of reactor to a Call. Only grpc_server.cc includes this.
#pragma once

#include "gpu/core/clock.h"
#include "server/call.h"
#include "server/codecs/typed_codec.h"
#include "server/gate.h"
#include "server/metrics.h"
#include "server/wire.h"

namespace warpcalc::server {

struct CallEnvironment {
  Backend backend;
  Gate& gate;
  Metrics& metrics;
  const DeviceInfo& device;
};

// Owns the call, and deletes itself when gRPC is done with it.
template <class CodecType, class Reactor>
class ReactorTransport : public Reactor, public Transport {
 public:
  ReactorTransport(const CallEnvironment& environment, Workload workload,
                   grpc::CallbackServerContext& context, bool streaming)
      : metrics_(environment.metrics),
        workload_(workload),
        context_(context),
        started_(Now()),
        pass_(environment.gate.Enter(context)) {
    const ClientId client = pass_.ok() ? pass_->get_deleter().client : 0;
    auto codec = std::make_unique<CodecType>(
        CodecOptions{streaming, &environment.device, &environment.backend.admission, client});
    codec_ = codec.get();
    // With no deadline gRPC gives the clock's last instant, which serves as well.
    const std::chrono::duration<double> left =
        context.deadline() - std::chrono::system_clock::now();
    deadline_ = started_ + left.count();
    call_ = std::make_shared<Call>(environment.backend, std::move(codec), *this, client, deadline_);
  }

  void Start() { pass_.ok() ? call_->Start() : call_->Refuse(pass_.status()); }

 protected:
  // Copying a ByteBuffer copies only a reference.
  void Deliver(const grpc::ByteBuffer& bytes) {
    codec_->Deliver({bytes.Length(), [copy = bytes](google::protobuf::Message& message) mutable {
                       return Serializer::Deserialize(&copy, &message).ok();
                     }});
    call_->OnRead(true);
  }

  // Reads a request that gRPC has already received and keeps until the call is done.
  void ReadOnly(const grpc::ByteBuffer& request) {
    if (std::exchange(has_read_, true)) return call_->OnRead(false);
    Deliver(request);
  }

  // A unary call sends what the stream's message wraps.
  bool SerializeReply(Part& part, bool streaming, grpc::ByteBuffer& bytes) {
    auto& typed = static_cast<TypedPart<typename CodecType::StreamResponse>&>(part);
    auto& inner = Inner(typed.reply());
    if (inner.has_usage()) metrics_.CountQueueTime(workload_, inner.usage().queue_seconds());
    return streaming
               ? Serialize(typed.reply(), typed.TakeAttachment(), InnerField(typed.reply()), bytes)
               : Serialize(inner, typed.TakeAttachment(), 0, bytes);
  }

  Call& call() { return *call_; }

 private:
  void Finish(const absl::Status& status) final {
    // gRPC reports a passed deadline as a cancellation, and the client's own timer may be first.
    constexpr double kTimerSlack = 0.01;
    const bool timed_out = absl::IsCancelled(status) && Now() > deadline_ - kTimerSlack;
    metrics_.CountRequest(workload_,
                          timed_out ? absl::StatusCode::kDeadlineExceeded : status.code(),
                          Now() - started_);
    Reactor::Finish(timed_out ? grpc::Status(grpc::DEADLINE_EXCEEDED, "the deadline passed")
                              : ToGrpc(status, context_));
  }

  void OnCancel() final { call_->OnCancelled(); }
  void OnDone() final { delete this; }

  Metrics& metrics_;
  Workload workload_;
  grpc::CallbackServerContext& context_;
  double started_;
  absl::StatusOr<Admission::Ticket> pass_;
  double deadline_ = 0;
  bool has_read_ = false;
  CodecType* codec_ = nullptr;  // owned by call_
  std::shared_ptr<Call> call_;
};

template <class CodecType>
class UnaryTransport final : public ReactorTransport<CodecType, grpc::ServerUnaryReactor> {
 public:
  UnaryTransport(const CallEnvironment& environment, Workload workload,
                 grpc::CallbackServerContext& context, const grpc::ByteBuffer& request,
                 grpc::ByteBuffer& response)
      : UnaryTransport::ReactorTransport(environment, workload, context, /*streaming=*/false),
        request_(request),
        response_(response) {}

 private:
  void Read() override { this->ReadOnly(request_); }
  void Write(Part& part) override {
    this->call().OnWritten(this->SerializeReply(part, /*streaming=*/false, response_));
  }

  const grpc::ByteBuffer& request_;
  grpc::ByteBuffer& response_;
};

template <class CodecType, class Reactor>
class StreamingTransport : public ReactorTransport<CodecType, Reactor> {
 public:
  StreamingTransport(const CallEnvironment& environment, Workload workload,
                     grpc::CallbackServerContext& context)
      : StreamingTransport::ReactorTransport(environment, workload, context, /*streaming=*/true) {}

 private:
  void Write(Part& part) final {
    if (!this->SerializeReply(part, /*streaming=*/true, outgoing_))
      return this->call().OnWritten(false);
    this->StartWrite(&outgoing_);
  }

  void OnWriteDone(bool ok) final {
    outgoing_.Clear();
    this->call().OnWritten(ok);
  }

  grpc::ByteBuffer outgoing_;
};

using ReplyStreamReactor = grpc::ServerWriteReactor<grpc::ByteBuffer>;
using TwoWayReactor = grpc::ServerBidiReactor<grpc::ByteBuffer, grpc::ByteBuffer>;

// One request, many replies.
template <class CodecType>
class ReplyStreamTransport final : public StreamingTransport<CodecType, ReplyStreamReactor> {
 public:
  ReplyStreamTransport(const CallEnvironment& environment, Workload workload,
                       grpc::CallbackServerContext& context, const grpc::ByteBuffer& request)
      : ReplyStreamTransport::StreamingTransport(environment, workload, context),
        request_(request) {}

 private:
  void Read() override { this->ReadOnly(request_); }

  const grpc::ByteBuffer& request_;
};

template <class CodecType>
class TwoWayTransport final : public StreamingTransport<CodecType, TwoWayReactor> {
 public:
  using TwoWayTransport::StreamingTransport::StreamingTransport;

 private:
  void Read() override { this->StartRead(&incoming_); }

  void OnReadDone(bool ok) override {
    if (!ok) return this->call().OnRead(false);
    grpc::ByteBuffer message;
    message.Swap(&incoming_);
    this->Deliver(message);
  }

  grpc::ByteBuffer incoming_;
};

}  // namespace warpcalc::server
