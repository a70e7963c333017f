// Who may call, and which client a call belongs to.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "server/config.h"

namespace warpcalc::server {

struct Credentials {
  std::string_view authorization;  // the header
  std::string_view certificate;    // the name in one that TLS has verified
  std::string_view peer;           // as gRPC gives it, such as "ipv4:10.0.0.1:5000"
};

// Thread-safe.
class Access {
 public:
  struct Tls {  // in PEM; all empty without TLS
    std::string certificate;
    std::string key;
    std::string client_ca;
  };

  // Reads the files. Fails if they are unfit, or too few for the address that it listens on.
  static absl::StatusOr<Access> Load(const Config& config);

  const Tls& tls() const { return tls_; }
  // The token's name, or else the certificate's, or else the IP address. UNAUTHENTICATED if a token
  // is required and this is none of them.
  absl::StatusOr<std::string> NameOf(const Credentials& caller) const;

 private:
  struct Token {
    std::string name;
    std::string secret;
  };

  absl::Status ParseTokens(const std::string& text);

  Tls tls_;
  std::vector<Token> tokens_;
};

}  // namespace warpcalc::server
