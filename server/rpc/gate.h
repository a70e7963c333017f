// Authenticates a call, gives it an id, and takes one of its client's places among the open calls.
// Only grpc_server.cc includes this.
#pragma once

#include <grpcpp/grpcpp.h>

#include "server/access/live_access.h"
#include "server/memory/admission.h"
#include "server/observe/call_id.h"
#include "server/observe/call_log.h"
#include "server/observe/client_metrics.h"

namespace warpcalc::server {

// Thread-safe. Outlives the calls.
class Gate {
 public:
  // A call, from Enter to Leave.
  struct Visit {
    ClientId client = 0;
    absl::StatusOr<Admission::Ticket> place;  // or why the call is refused
    CallReport report;                        // for the call to complete
  };

  Gate(const LiveAccess& access, ClientMetrics& clients, CallLog& log, uint64_t most_calls)
      : access_(access), clients_(clients), log_(log), open_calls_("open_calls", most_calls, 0) {}

  Visit Enter(grpc::CallbackServerContext& context, const char* workload) {
    CallReport report{.id = CallId(Header(context, kCallIdKey), Header(context, "traceparent")),
                      .peer = context.peer(),
                      .workload = workload};
    context.AddTrailingMetadata(kCallIdKey, report.id);
    const absl::StatusOr<std::string> name = NameOf(context, report.peer);
    if (!name.ok()) return {0, name.status(), std::move(report)};

    const ClientId client = std::hash<std::string>()(*name);
    report.client = Access::GivenName(*name);
    if (!report.client.empty()) clients_.Name(client, report.client);
    return {client, open_calls_.Admit(client, 0), std::move(report)};
  }

  // When gRPC is done with the call.
  void Leave(Visit& visit) {
    visit.report.times.Enter(CallTimes::kOnHost);
    log_.Add(visit.report);
  }

 private:
  static std::string_view View(const grpc::string_ref& text) { return {text.data(), text.size()}; }

  static std::string_view Header(const grpc::CallbackServerContext& context, const char* key) {
    const auto& headers = context.client_metadata();
    const auto header = headers.find(key);
    return header == headers.end() ? std::string_view() : View(header->second);
  }

  absl::StatusOr<std::string> NameOf(const grpc::CallbackServerContext& context,
                                     const std::string& peer) const {
    const std::shared_ptr<const Access> access = access_.current();
    Credentials caller{.authorization = Header(context, "authorization"), .peer = peer};
    const std::shared_ptr<const grpc::AuthContext> tls =
        access->tls().client_ca.empty() ? nullptr : context.auth_context();
    if (tls != nullptr) {
      const std::vector<grpc::string_ref> names = tls->GetPeerIdentity();
      if (!names.empty()) caller.certificate = View(names[0]);
    }
    return access->NameOf(caller);
  }

  const LiveAccess& access_;
  ClientMetrics& clients_;
  CallLog& log_;
  Admission open_calls_;
};

}  // namespace warpcalc::server
