// A blocking client for warpcalcd. The messages are documented in proto/warpcalc/v1.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "warpcalc/v1/bigint.pb.h"
#include "warpcalc/v1/common.pb.h"
#include "warpcalc/v1/info.pb.h"
#include "warpcalc/v1/pi.pb.h"
#include "warpcalc/v1/pricing.pb.h"
#include "warpcalc/v1/scan.pb.h"

namespace warpcalc::client {

struct Options {
  std::string address = "127.0.0.1:50051";
  std::optional<double> timeout_seconds;  // for each call
  // TLS is on if any of these is set. The files are in PEM.
  bool tls = false;
  std::string tls_ca;    // in place of the system's authorities
  std::string tls_cert;  // the client's own, for mutual TLS
  std::string tls_key;
  std::string token;  // a bearer token
};

// Fills in a stream's next request, or returns false at the end. Runs on a thread of its own. After
// an error the requests already sent are still answered, and then the call returns that error.
template <class Request>
using Source = std::function<absl::StatusOr<bool>(Request&)>;

// Takes a stream's next reply, on the caller's thread. An error cancels the call.
template <class Response>
using Sink = std::function<absl::Status(const Response&)>;

// Thread-safe. Copies share one connection, which is made at the first call.
class Client {
 public:
  explicit Client(const Options& options = {});

  absl::StatusOr<v1::GetInfoResponse> GetInfo() const;

  absl::StatusOr<v1::PriceResponse> Price(const v1::PriceRequest& request) const;
  absl::StatusOr<v1::ImpliedVolResponse> ImpliedVol(const v1::ImpliedVolRequest& request) const;
  absl::StatusOr<v1::PiResponse> Pi(const v1::PiRequest& request) const;
  absl::StatusOr<v1::ScanResponse> Scan(const v1::ScanRequest& request) const;
  absl::StatusOr<v1::BigintResponse> Bigint(const v1::BigintRequest& request) const;

  absl::Status PriceStream(const Source<v1::PriceRequest>& source,
                           const Sink<v1::PriceResponse>& sink) const;
  absl::Status ImpliedVolStream(const Source<v1::ImpliedVolRequest>& source,
                                const Sink<v1::ImpliedVolResponse>& sink) const;
  // The sink gets the estimate so far, and last the whole run's.
  absl::Status PiStream(const v1::PiRequest& request, const Sink<v1::PiResponse>& sink) const;
  absl::Status ScanStream(const Source<v1::ScanRequest>& source,
                          const Sink<v1::ScanResponse>& sink) const;
  // Requests and replies may have any size: long integers travel in parts.
  absl::Status BigintStream(const Source<v1::BigintRequest>& source,
                            const Sink<v1::BigintResponse>& sink) const;

 private:
  class Connection;
  std::shared_ptr<const Connection> connection_;
};

// The facts that the server sent with an error; all empty if it sent none.
v1::ErrorDetail DetailOf(const absl::Status& status);

}  // namespace warpcalc::client
