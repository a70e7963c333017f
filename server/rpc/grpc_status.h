// Errors as gRPC sends them. Only grpc_server.cc includes this.
#pragma once

#include <grpcpp/grpcpp.h>

#include "gpu/core/error.h"
#include "warpcalc/v1/common.pb.h"

namespace warpcalc::server {

inline grpc::Status ToGrpc(const absl::Status& status, grpc::CallbackServerContext& context) {
  if (status.ok()) return grpc::Status::OK;
  const ErrorDetail facts = DetailOf(status);
  v1::ErrorDetail detail;
  detail.set_field(facts.field);
  detail.set_limit(facts.limit);
  detail.set_needed(facts.needed);
  detail.set_retry_delay_ms(facts.retry_delay_ms);
  if (facts.device_lost) detail.set_reason(v1::ERROR_REASON_DEVICE_LOST);
  if (facts.index) detail.set_index(*facts.index);
  v1::ErrorStatus trailer;
  trailer.set_code(static_cast<int>(status.code()));
  trailer.set_message(std::string(status.message()));
  if (!trailer.add_details()->PackFrom(detail)) trailer.clear_details();
  if (facts.retry_delay_ms > 0) {
    context.AddTrailingMetadata("grpc-retry-pushback-ms", std::to_string(facts.retry_delay_ms));
  }
  return {static_cast<grpc::StatusCode>(status.code()), trailer.message(),
          trailer.SerializeAsString()};
}

}  // namespace warpcalc::server
