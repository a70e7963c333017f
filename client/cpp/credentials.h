// Reads and checks what a client needs for TLS. The check comes before any call, because with
// credentials that it cannot use, gRPC's round_robin policy keeps a call waiting for ever.
#pragma once

#include <optional>
#include <string>

#include "warpcalc/client.h"

namespace warpcalc::client {

// The contents of the PEM files that the options name.
struct Pem {
  std::string authorities;  // empty for the system's
  std::string certificate;
  std::string key;
};

// Gives nothing if the options do not ask for TLS.
absl::StatusOr<std::optional<Pem>> ReadPem(const Options& options);

}  // namespace warpcalc::client
