// Lets calls in. Only grpc_server.cc includes this.
#pragma once

#include <grpcpp/grpcpp.h>

#include <atomic>

#include "gpu/core/clock.h"
#include "gpu/engine/admission.h"
#include "server/access.h"
#include "server/log.h"

namespace warpcalc::server {

// Thread-safe. Outlives the calls.
class Gate {
 public:
  Gate(const Access& access, uint64_t most_calls)
      : access_(access), open_calls_("open_calls", most_calls, 0) {}

  // A place among the open calls, which also says whose call it is.
  absl::StatusOr<Admission::Ticket> Enter(const grpc::CallbackServerContext& context) {
    const auto view = [](const grpc::string_ref& text) {
      return std::string_view(text.data(), text.size());
    };
    const std::string peer = context.peer();
    Credentials caller{.peer = peer};
    const auto& headers = context.client_metadata();
    if (const auto header = headers.find("authorization"); header != headers.end())
      caller.authorization = view(header->second);
    const std::shared_ptr<const grpc::AuthContext> tls =
        access_.tls().client_ca.empty() ? nullptr : context.auth_context();
    if (tls != nullptr) {
      const std::vector<grpc::string_ref> names = tls->GetPeerIdentity();
      if (!names.empty()) caller.certificate = view(names[0]);
    }

    const absl::StatusOr<std::string> name = access_.NameOf(caller);
    if (name.ok()) return open_calls_.Admit(std::hash<std::string>()(*name), 0);
    // At most one line a second, so that strangers cannot fill a disk.
    if (const auto second = static_cast<int64_t>(Now()); last_logged_.exchange(second) != second)
      Log(LogLevel::kWarning, "refused a call without a valid token", {{"peer", peer}});
    return name.status();
  }

 private:
  const Access& access_;
  Admission open_calls_;
  std::atomic<int64_t> last_logged_ = -1;
};

}  // namespace warpcalc::server
