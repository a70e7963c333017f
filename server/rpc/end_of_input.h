// Tells the end of a call's messages from a failure. Only grpc_server.cc includes this.
#pragma once

#include <grpc/grpc.h>

#include <functional>
#include <memory>

namespace warpcalc::server {

// gRPC's C++ interface reports a message over the size limit as the end of the input, and only
// later that it has cancelled the call. One more read, through its C interface, tells at once.
// Call this after a read has found no message. `done` is called on one of gRPC's threads.
inline void CheckEndOfInput(grpc_call* call, std::function<void(bool cancelled)> done) {
  struct Read : grpc_completion_queue_functor {
    grpc_call* call;
    std::function<void(bool)> done;
    grpc_byte_buffer* message = nullptr;
  };
  const auto finish = [](grpc_completion_queue_functor* functor, int ok) {
    const std::unique_ptr<Read> read(static_cast<Read*>(functor));
    const bool cancelled = ok == 0 || read->message != nullptr ||
                           grpc_call_failed_before_recv_message(read->call) != 0;
    grpc_byte_buffer_destroy(read->message);
    grpc_call_unref(read->call);
    read->done(cancelled);
  };
  grpc_call_ref(call);
  auto* const read = new Read{{.functor_run = finish}, call, std::move(done)};
  grpc_op op{.op = GRPC_OP_RECV_MESSAGE};
  op.data.recv_message.recv_message = &read->message;
  if (grpc_call_start_batch(call, &op, 1, read, nullptr) != GRPC_CALL_OK) finish(read, 0);
}

}  // namespace warpcalc::server
