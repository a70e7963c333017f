// The life of one RPC, unary or streaming, with no gRPC in it:
//
//   messages -> Reader -> parts -> Computer -> replies -> Writer
//
// The three overlap. A client that stops reading stops the writer, which fills the computer, which
// stops the reader. After a failure, the replies before it are still sent.
#pragma once

#include "server/call/reader.h"
#include "server/call/writer.h"
#include "server/memory/memory_guard.h"

namespace warpcalc::server {

// The functions here may be called from any thread, also from inside the transport's functions.
class Call final : public Strand, public OpenCall {
 public:
  // The transport must live until its Finish has been called.
  Call(const Backend& backend, std::unique_ptr<Codec> codec, Transport& transport, ClientId client,
       double deadline);

  void Start();
  // In place of Start, or of OnRead.
  void Refuse(const absl::Status& status);
  // `deliver` hands the message to the codec, and is dropped with it if the call takes no more.
  // Null at the end of the messages.
  void OnRead(std::function<void()> deliver);
  void OnWritten(bool sent);
  void OnCancelled();

  ClientId client() const override { return context_.client; }
  double receiving_since() const override { return reader_.receiving_since(); }
  void Shed() override;
  void DropIfStalled() override;
  void OnDeviceLost() override;

 private:
  bool Advance() override;
  CallTimes::Phase Awaited() const override;
  bool has_finished() const override { return writer_.state() == Writer::State::kFinished; }

  void Abandon(const absl::Status& reason);
  // Every ending leaves through here.
  bool FinishIfDone();

  const CallContext context_;
  Reader reader_;  // before the computer, whose parts its codec must outlive
  Computer computer_;
  Writer writer_;
};

}  // namespace warpcalc::server
