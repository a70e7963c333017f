#include "tls/pem.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>

#include <memory>

namespace warpcalc::tls {
namespace {

template <class Type, class Result>
auto Own(Type* object, Result (*release)(Type*)) {
  return std::unique_ptr<Type, Result (*)(Type*)>(object, release);
}

auto Open(const std::string& text) {
  return Own(BIO_new_mem_buf(text.data(), static_cast<int>(text.size())), BIO_free);
}

// OpenSSL's own way to get one is to ask at the terminal.
int NoPassword(char* /*buffer*/, int /*size*/, int /*writing*/, void* /*data*/) { return -1; }

auto NextCertificate(BIO* text) {
  return Own(PEM_read_bio_X509_AUX(text, nullptr, NoPassword, nullptr), X509_free);
}

}  // namespace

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
  const auto certificate = NextCertificate(Open(chain).get());
  const auto secret =
      Own(PEM_read_bio_PrivateKey(Open(key).get(), nullptr, NoPassword, nullptr), EVP_PKEY_free);
  const bool fits = context != nullptr && certificate != nullptr && secret != nullptr &&
                    SSL_CTX_use_certificate(context.get(), certificate.get()) == 1 &&
                    SSL_CTX_use_PrivateKey(context.get(), secret.get()) == 1 &&
                    SSL_CTX_check_private_key(context.get()) == 1;
  ERR_clear_error();
  return fits;
}

}  // namespace warpcalc::tls
