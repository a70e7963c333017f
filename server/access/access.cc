#include "server/access/access.h"

#include <cstring>
#include <fstream>
#include <sstream>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "gpu/core/error.h"
#include "transport/pem.h"

namespace warpcalc::server {
namespace {

constexpr size_t kShortestToken = 16;
constexpr const char* kByteOrderMark = "\xEF\xBB\xBF";

// An empty path reads nothing.
absl::Status ReadFile(const std::string& flag, const std::string& path, std::string& text) {
  if (path.empty()) return absl::OkStatus();
  std::ifstream file(path, std::ios::binary);
  if (!file) return InvalidField(flag, path, std::string("a file (") + std::strerror(errno) + ")");
  std::ostringstream content;
  content << file.rdbuf();
  text = std::move(content).str();
  return text.empty() ? InvalidField(flag, path, "a file with something in it") : absl::OkStatus();
}

// Its time depends only on the length of `offered`.
bool IsSame(std::string_view offered, const std::string& secret) {
  volatile size_t difference = offered.size() ^ secret.size();
  for (size_t i = 0; i < offered.size(); ++i)
    difference = difference | static_cast<unsigned char>(offered[i] ^ secret[i % secret.size()]);
  return difference == 0;
}

}  // namespace

absl::StatusOr<Access> Access::Load(const Config& config) {
  const bool has_tls = !config.tls_cert.empty();
  if (has_tls == config.tls_key.empty() || (!has_tls && !config.tls_client_ca.empty()))
    return absl::InvalidArgumentError(
        "--tls-cert and --tls-key go together, and --tls-client-ca needs them");
  const bool authenticates = !config.token_file.empty() || !config.tls_client_ca.empty();
  if (!config.listen.IsLoopback() && !(has_tls && authenticates) && !config.insecure) {
    return absl::InvalidArgumentError(
        "--listen: beyond loopback it takes --tls-cert and --tls-key with --token-file or "
        "--tls-client-ca, or else --insecure");
  }

  const absl::StatusOr<Tls> tls = ReadTls(config);
  if (!tls.ok()) return tls.status();
  const absl::StatusOr<std::string> tokens = ReadTokens(config);
  if (!tokens.ok()) return tokens.status();
  Access access;
  if (has_tls) WARPCALC_RETURN_IF_ERROR(access.SetTls(*tls));
  if (!tokens->empty()) WARPCALC_RETURN_IF_ERROR(access.SetTokens(*tokens));
  return access;
}

absl::StatusOr<std::string> Access::ReadTokens(const Config& config) {
  std::string text;
  WARPCALC_RETURN_IF_ERROR(ReadFile("--token-file", config.token_file, text));
  return text;
}

absl::StatusOr<Access::Tls> Access::ReadTls(const Config& config) {
  Tls tls;
  WARPCALC_RETURN_IF_ERROR(ReadFile("--tls-cert", config.tls_cert, tls.certificate));
  WARPCALC_RETURN_IF_ERROR(ReadFile("--tls-key", config.tls_key, tls.key));
  WARPCALC_RETURN_IF_ERROR(ReadFile("--tls-client-ca", config.tls_client_ca, tls.client_ca));
  return tls;
}

absl::Status Access::SetTls(const Tls& tls) {
  if (!transport::AreCertificates(tls.certificate) ||
      !transport::IsKeyOf(tls.key, tls.certificate)) {
    return absl::InvalidArgumentError(
        "--tls-cert and --tls-key: expected a PEM certificate and its unencrypted key");
  }
  if (!tls.client_ca.empty() && !transport::AreCertificates(tls.client_ca))
    return absl::InvalidArgumentError("--tls-client-ca: expected PEM certificates");
  tls_ = tls;
  return absl::OkStatus();
}

// No message quotes the file, any word of which may be a secret.
absl::Status Access::SetTokens(const std::string& text) {
  std::vector<Token> tokens;
  const std::vector<std::string> lines =
      absl::StrSplit(absl::StripPrefix(text, kByteOrderMark), '\n');
  for (size_t i = 0; i < lines.size(); ++i) {
    const std::vector<std::string> words =
        absl::StrSplit(lines[i], absl::ByAnyChar(" \t\r"), absl::SkipEmpty());
    if (words.empty() || words[0].starts_with('#')) continue;
    if (words.size() != 2 || words[1].size() < kShortestToken) {
      return InvalidField(
          "--token-file", absl::StrCat("something else on line ", i + 1),
          absl::StrCat("a name and a token of at least ", kShortestToken, " characters"));
    }
    tokens.push_back({words[0], words[1]});
  }
  if (tokens.empty()) return InvalidField("--token-file", "no tokens", "at least one");
  tokens_ = std::move(tokens);
  token_text_ = text;
  return absl::OkStatus();
}

absl::StatusOr<std::string> Access::NameOf(const Credentials& caller) const {
  if (tokens_.empty()) {
    if (!caller.certificate.empty()) return "certificate:" + std::string(caller.certificate);
    return std::string(caller.peer.substr(0, caller.peer.rfind(':')));
  }
  const std::string scheme = "bearer ";
  const Token* match = nullptr;
  if (absl::AsciiStrToLower(std::string(caller.authorization.substr(0, scheme.size()))) == scheme) {
    for (const Token& token : tokens_) {
      if (IsSame(caller.authorization.substr(scheme.size()), token.secret)) match = &token;
    }
  }
  if (match == nullptr) return absl::UnauthenticatedError("this server needs a valid bearer token");
  return "token:" + match->name;
}

std::string Access::GivenName(const std::string& name) {
  const bool given = name.starts_with("token:") || name.starts_with("certificate:");
  return given ? name.substr(name.find(':') + 1) : "";
}

}  // namespace warpcalc::server
