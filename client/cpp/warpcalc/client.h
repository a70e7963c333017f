// A blocking client for warpcalcd, at the level of messages, which are documented in
// proto/warpcalc/v1. warpcalc/arrays.h, warpcalc/risk.h and warpcalc/simulation.h have the same
// work for spans of any length.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>

#include "absl/status/statusor.h"
#include "warpcalc/v1/bigint.pb.h"
#include "warpcalc/v1/common.pb.h"
#include "warpcalc/v1/info.pb.h"
#include "warpcalc/v1/pi.pb.h"
#include "warpcalc/v1/pi_digits.pb.h"
#include "warpcalc/v1/pricing.pb.h"
#include "warpcalc/v1/risk.pb.h"
#include "warpcalc/v1/scan.pb.h"
#include "warpcalc/v1/simulation.pb.h"

namespace warpcalc::client {

struct Options {
  // HOST:PORT or unix:PATH, or several with commas between them. A name with several addresses
  // uses them all.
  std::string address = "127.0.0.1:50051";
  std::optional<double> timeout_seconds;  // for each operation, with its retries
  // TLS is on if any of these is set. The files are in PEM.
  bool tls = false;
  std::string tls_ca;    // in place of the system's authorities
  std::string tls_cert;  // the client's own, for mutual TLS
  std::string tls_key;
  std::string token;  // a bearer token
  // How long to go on trying when every server is lost; at most 2.5 s if none was ever reached. A
  // busy server is tried until the timeout, and a request under which devices fail three times.
  // 0 turns all retries off.
  double retry_seconds = 30;
  int connections = 8;  // to each server, made as they are needed
};

// Fills in a stream's next request, or returns false at the end. Runs on other threads, one call at
// a time. After an error the requests already given are still answered, and then the stream returns
// that error.
template <class Request>
using Source = std::function<absl::StatusOr<bool>(Request&)>;

// Takes a stream's next reply, on the caller's thread. An error cancels the stream.
template <class Response>
using Sink = std::function<absl::Status(const Response&)>;

// Told how many more rows are done, where a row counts by the share of its paths that has been
// walked. Runs on other threads, one call at a time.
using RowProgress = std::function<void(double rows)>;

class Servers;

// Thread-safe. Copies share their connections.
class Client {
 public:
  explicit Client(const Options& options = {});

  // Copies whose operations have this timeout, or end with CANCELLED at this request to stop.
  Client WithTimeout(double seconds) const;
  Client WithStop(std::stop_token stop) const;

  absl::StatusOr<v1::GetInfoResponse> GetInfo() const;

  absl::StatusOr<v1::PriceResponse> Price(const v1::PriceRequest& request) const;
  absl::StatusOr<v1::ImpliedVolResponse> ImpliedVol(const v1::ImpliedVolRequest& request) const;
  absl::StatusOr<v1::RiskResponse> Risk(const v1::RiskRequest& request) const;
  absl::StatusOr<v1::SimulateResponse> Simulate(const v1::SimulateRequest& request) const;
  absl::StatusOr<v1::PiResponse> Pi(const v1::PiRequest& request) const;
  absl::StatusOr<v1::PiDigitsResponse> PiDigits(const v1::PiDigitsRequest& request) const;
  absl::StatusOr<v1::ScanResponse> Scan(const v1::ScanRequest& request) const;
  absl::StatusOr<v1::BigintResponse> Bigint(const v1::BigintRequest& request) const;

  // Each request is a chunk of rows with a call of its own, and several are out at once, over all
  // servers. The sink gets each row once and in order, whichever server is lost. Chunks of about
  // 2 MiB suit best.
  absl::Status PriceStream(const Source<v1::PriceRequest>& source,
                           const Sink<v1::PriceResponse>& sink) const;
  absl::Status ImpliedVolStream(const Source<v1::ImpliedVolRequest>& source,
                                const Sink<v1::ImpliedVolResponse>& sink) const;
  // The same, but each reply has the sums over a run of rows, which the caller adds up.
  absl::Status RiskStream(const Source<v1::RiskRequest>& source,
                          const Sink<v1::RiskResponse>& sink) const;
  // As PriceStream. A reply may have no rows, and only a usage.
  absl::Status SimulateStream(const Source<v1::SimulateRequest>& source,
                              const Sink<v1::SimulateResponse>& sink,
                              const RowProgress& progress = {}) const;
  // As PriceStream. Requests and replies may have any size: long integers travel in fragments.
  absl::Status BigintStream(const Source<v1::BigintRequest>& source,
                            const Sink<v1::BigintResponse>& sink) const;
  // The sink gets the estimate so far, and last the whole run's. A long run with no target is
  // shared among the servers.
  absl::Status PiStream(const v1::PiRequest& request, const Sink<v1::PiResponse>& sink) const;
  // The sink gets each decimal once and in order. After a loss another server goes on from the
  // next.
  absl::Status PiDigitsStream(const v1::PiDigitsRequest& request,
                              const Sink<v1::PiDigitsResponse>& sink) const;
  // On one server at a time. Another takes over from the last request that was answered in full.
  absl::Status ScanStream(const Source<v1::ScanRequest>& source,
                          const Sink<v1::ScanResponse>& sink) const;

 private:
  friend class Operation;

  std::shared_ptr<Servers> servers_;
  std::optional<double> timeout_seconds_;
  std::stop_token stop_;
};

// The facts that the server sent with an error; all empty if it sent none.
v1::ErrorDetail DetailOf(const absl::Status& status);

// The id by which the server's log knows the call that failed; empty if no server was reached.
std::string RequestIdOf(const absl::Status& status);

}  // namespace warpcalc::client
