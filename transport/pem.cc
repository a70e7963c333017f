#include "transport/pem.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>

#include <memory>

namespace warpcalc::transport {
namespace {

template <class Type, class Result>
auto Own(Type* object, Result (*release)(Type*)) {
  return std::unique_ptr<Type, Result (*)(Type*)>(object, release);
}

// Like gRPC, it stops at a zero byte.
auto Open(const std::string& text) { return Own(BIO_new_mem_buf(text.c_str(), -1), BIO_free); }

// OpenSSL's own way to get one is to ask at the terminal.
int NoPassword(char* /*buffer*/, int /*size*/, int /*writing*/, void* /*data*/) { return -1; }

auto NextCertificate(BIO* text) {
  return Own(PEM_read_bio_X509_AUX(text, nullptr, NoPassword, nullptr), X509_free);
}

}  // namespace

bool HasCertificate(const std::string& pem) {
  const bool has = NextCertificate(Open(pem).get()) != nullptr;
  ERR_clear_error();
  return has;
}

bool AreCertificates(const std::string& pem) {
  const auto text = Open(pem);
  bool any = false;
  while (NextCertificate(text.get()) != nullptr) any = true;
  const bool at_end = ERR_GET_REASON(ERR_peek_last_error()) == PEM_R_NO_START_LINE;
  ERR_clear_error();
  return any && at_end;
}

bool IsKeyOf(const std::string& key, const std::string& chain) {
  const auto context = Own(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  const auto text = Open(chain);
  const auto certificate = NextCertificate(text.get());
  const auto secret =
      Own(PEM_read_bio_PrivateKey(Open(key).get(), nullptr, NoPassword, nullptr), EVP_PKEY_free);
  bool fits = context != nullptr && certificate != nullptr && secret != nullptr &&
              SSL_CTX_use_certificate(context.get(), certificate.get()) == 1 &&
              SSL_CTX_use_PrivateKey(context.get(), secret.get()) == 1 &&
              SSL_CTX_check_private_key(context.get()) == 1;
  while (const auto issuer = NextCertificate(text.get()))
    fits = fits && SSL_CTX_add1_chain_cert(context.get(), issuer.get()) == 1;
  ERR_clear_error();
  return fits;
}

}  // namespace warpcalc::transport
