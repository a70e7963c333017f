// Who may call, and which client a call belongs to.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "server/config/config.h"

namespace warpcalc::server {

struct Credentials {
  std::string_view authorization;  // the header
  std::string_view certificate;    // the name in one that TLS has verified
  std::string_view peer;           // as gRPC gives it, such as "ipv4:10.0.0.1:5000"
};

// A value. LiveAccess holds the one that is in force.
class Access {
 public:
  struct Tls {  // in PEM; all empty without TLS
    std::string certificate;
    std::string key;
    std::string client_ca;

    bool operator==(const Tls&) const = default;
  };

  // Reads the files. Fails if they are unfit, or too few for the address that it listens on.
  static absl::StatusOr<Access> Load(const Config& config);

  // The steps of that, for a reload. The text of a file that is not configured is empty.
  static absl::StatusOr<std::string> ReadTokens(const Config& config);
  static absl::StatusOr<Tls> ReadTls(const Config& config);
  absl::Status SetTokens(const std::string& text);
  absl::Status SetTls(const Tls& tls);

  const std::string& token_text() const { return token_text_; }
  const Tls& tls() const { return tls_; }
  // The token's name, or else the certificate's, or else the IP address. UNAUTHENTICATED if a token
  // is required and this is none of them.
  absl::StatusOr<std::string> NameOf(const Credentials& caller) const;
  // From such a name, the one that the token or the certificate has. Empty for an IP address.
  static std::string GivenName(const std::string& name);

 private:
  struct Token {
    std::string name;
    std::string secret;
  };

  Tls tls_;
  std::string token_text_;
  std::vector<Token> tokens_;
};

}  // namespace warpcalc::server
