#include "client/cpp/credentials.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "absl/strings/numbers.h"
#include "transport/pem.h"

namespace warpcalc::client {
namespace {

namespace fs = std::filesystem;

// Where gRPC looks for the system's authorities, in its order.
constexpr const char* kBundles[] = {"/etc/ssl/certs/ca-certificates.crt",
                                    "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem",
                                    "/etc/pki/tls/cacert.pem",
                                    "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem"};
constexpr const char* kFolders[] = {"/etc/ssl/certs", "/system/etc/security/cacerts",
                                    "/usr/local/share/certs", "/etc/pki/tls/certs",
                                    "/etc/openssl/certs"};
constexpr const char* kOwnBundle = "/usr/share/grpc/roots.pem";

std::string Variable(const char* name) {
  const char* const value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::optional<std::string> ReadFile(const fs::path& path) {
  std::error_code error;
  const std::ifstream file(path);
  if (!file || fs::is_directory(path, error)) return std::nullopt;
  std::ostringstream content;
  content << file.rdbuf();
  return std::move(content).str();
}

// The folder's files, end to end, unless that comes to nothing.
std::optional<std::string> ReadFolder(const fs::path& path) {
  std::string all;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(path, error)) {
    if (entry.is_regular_file(error)) all += ReadFile(entry).value_or("");
  }
  return all.empty() ? std::nullopt : std::optional(std::move(all));
}

// The authorities that gRPC loads when it is given none. It has no call that returns them.
std::string SystemAuthorities() {
  std::optional<std::string> found = ReadFile(Variable("GRPC_DEFAULT_SSL_ROOTS_FILE_PATH"));
  bool skip = false;
  if (!absl::SimpleAtob(Variable("GRPC_NOT_USE_SYSTEM_SSL_ROOTS"), &skip) || !skip) {
    if (!found) found = ReadFolder(Variable("GRPC_SYSTEM_SSL_ROOTS_DIR"));
    for (const char* bundle : kBundles) {
      if (!found) found = ReadFile(bundle);
    }
    for (const char* folder : kFolders) {
      if (!found) found = ReadFolder(folder);
    }
  }
  return found ? *found : ReadFile(kOwnBundle).value_or("");
}

// gRPC, too, looks only once in the life of a process.
bool SystemHasAuthorities() {
  static const bool has = transport::HasCertificate(SystemAuthorities());
  return has;
}

}  // namespace

absl::StatusOr<std::optional<Pem>> ReadPem(const Options& options) {
  Pem pem;
  for (const auto& [path, text] : {std::pair(options.tls_ca, &pem.authorities),
                                   {options.tls_cert, &pem.certificate},
                                   {options.tls_key, &pem.key}}) {
    if (path.empty()) continue;
    *text = ReadFile(path).value_or("");
    if (text->empty()) return absl::InvalidArgumentError("cannot read " + path);
  }
  if (pem.certificate.empty() != pem.key.empty())
    return absl::InvalidArgumentError("a client's certificate and its key go together");
  if (!options.tls && pem.authorities.empty() && pem.key.empty()) return std::nullopt;

  if (pem.authorities.empty() && !SystemHasAuthorities()) {
    return absl::InvalidArgumentError(
        "this system has no TLS authorities; install ca-certificates, or name a file of them");
  }
  if (!pem.authorities.empty() && !transport::HasCertificate(pem.authorities))
    return absl::InvalidArgumentError(options.tls_ca + " holds no PEM certificate");
  if (!pem.key.empty() && !transport::IsKeyOf(pem.key, pem.certificate)) {
    return absl::InvalidArgumentError(options.tls_cert + " and " + options.tls_key +
                                      " are not a PEM certificate and its unencrypted key");
  }
  return pem;
}

}  // namespace warpcalc::client
