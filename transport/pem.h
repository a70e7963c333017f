// Checks PEM files with OpenSSL. gRPC would say neither which is unfit nor, on a reload, that any
// is.
#pragma once

#include <string>

namespace warpcalc::transport {

// Whether the first certificate can be read, which is all that gRPC asks of a file of authorities.
bool HasCertificate(const std::string& pem);
// One or more, and none that is damaged or cut short.
bool AreCertificates(const std::string& pem);
// Whether TLS can use the key, without a password, with the chain, which starts with the key's
// own certificate.
bool IsKeyOf(const std::string& key, const std::string& chain);

}  // namespace warpcalc::transport
