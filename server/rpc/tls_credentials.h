// TLS whose certificates can change. Only grpc_server.cc includes this.
#pragma once

#include <grpc/grpc_security.h>
#include <grpcpp/security/server_credentials.h>

#include "server/access/live_access.h"

namespace warpcalc::server {

// Each handshake uses the certificates that are in force. Only gRPC's C interface offers that in
// every release that we build with. Outlives the server.
template <class Base = grpc::ServerCredentials>
class TlsCredentials final : public Base {
 public:
  // The base class is abstract in Debian's gRPC, and takes an argument in later ones.
  explicit TlsCredentials(const LiveAccess& access)
    requires std::is_abstract_v<Base>
      : access_(access) {}
  explicit TlsCredentials(const LiveAccess& access) : Base(nullptr), access_(access) {}

  void SetAuthMetadataProcessor(const std::shared_ptr<grpc::AuthMetadataProcessor>&) override {}

 private:
  int AddPortToServer(const std::string& address, grpc_server* server) override {
    grpc_server_credentials* const credentials = grpc_ssl_server_credentials_create_with_options(
        grpc_ssl_server_credentials_create_options_using_config_fetcher(
            access_.current()->tls().client_ca.empty()
                ? GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE
                : GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY,
            Fetch, this));
    const int port = grpc_server_add_http2_port(server, address.c_str(), credentials);
    grpc_server_credentials_release(credentials);
    return port;
  }

  // gRPC calls this before each handshake, under a lock of its own.
  static grpc_ssl_certificate_config_reload_status Fetch(
      void* data, grpc_ssl_server_certificate_config** config) {
    auto& self = *static_cast<TlsCredentials*>(data);
    const std::shared_ptr<const Access> access = self.access_.current();
    if (access->tls() == self.given_) return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_UNCHANGED;
    const Access::Tls& tls = self.given_ = access->tls();
    const grpc_ssl_pem_key_cert_pair pair{tls.key.c_str(), tls.certificate.c_str()};
    *config = grpc_ssl_server_certificate_config_create(
        tls.client_ca.empty() ? nullptr : tls.client_ca.c_str(), &pair, 1);
    return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_NEW;
  }

  const LiveAccess& access_;
  Access::Tls given_;
};

}  // namespace warpcalc::server
