// What the server parses beside its messages.
#include <gmpxx.h>

#include <algorithm>
#include <cmath>
#include <iostream>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "gpu/bigint/text.h"
#include "gpu/core/sizes.h"
#include "server/access/access.h"
#include "server/config/container.h"
#include "server/net/http_message.h"
#include "server/observe/call_id.h"
#include "server/rpc/reflection.h"
#include "tests/fuzz/targets.h"
#include "tests/support/process.h"

namespace warpcalc::fuzz {
namespace {

bool Numeral(const std::string& text) {
  const std::optional<bigint::Numeral> numeral = bigint::ReadNumeral(text);
  if (!numeral) return false;
  std::vector<std::byte> bytes;
  bigint::AppendMagnitude(*numeral, bytes);
  mpz_class value;
  mpz_import(value.get_mpz_t(), bytes.size(), -1, 1, 0, 0, bytes.data());
  Expect(value == mpz_class("0" + std::string(numeral->digits), numeral->base),
         "GMP reads the same");
  const uint64_t bits = value == 0 ? 0 : mpz_sizeinbase(value.get_mpz_t(), 2);
  Expect(numeral->LeastBits() <= bits && bits <= numeral->MostBits(), "its bounds hold");
  return true;
}

bool Tokens(const std::string& text) {
  static const testing::TemporaryFolder folder;
  const auto access = server::Access::Load({.token_file = folder.Write("tokens", text)});
  if (!access.ok()) return false;
  Expect(!access->NameOf({.authorization = "Bearer " + text}).ok(), "the file is no token");
  Expect(!access->NameOf({.authorization = "Bearer "}).ok(), "nothing is no token");
  return true;
}

bool ControlGroups(const std::string& text) {
  static const testing::TemporaryFolder folder;
  std::filesystem::create_directories(folder.Path("proc/self"));
  folder.Write("proc/self/cgroup", text);
  return server::ContainerMemoryLimit(folder.Path("")) == kTooLarge &&
         std::isinf(server::ContainerCoreLimit(folder.Path("")));
}

bool Flags(const std::string& text) {
  const std::vector<std::string> words = absl::StrSplit(text, ' ');
  std::vector<const char*> arguments = {"warpcalcd"};
  for (const std::string& word : words) arguments.push_back(word.c_str());
  for (std::ostream* out : {&std::cout, &std::cerr}) out->setstate(std::ios::failbit);
  const auto parsed =
      server::ParseCommandLine(static_cast<int>(arguments.size()), arguments.data());
  for (std::ostream* out : {&std::cout, &std::cerr}) out->clear();
  const auto* config = std::get_if<server::Config>(&parsed);
  Expect(config == nullptr ||
             (config->host_memory.value_or(kGiB) >= 64 * kMiB && config->drain_seconds >= 0),
         "settings are in range");
  return config != nullptr;
}

bool HttpRequest(const std::string& received) {
  bool asked = false;
  const auto response = server::RespondTo(received, [&](std::string_view path) {
    asked = true;
    Expect(received.find(path) != std::string::npos, "the path is in the request");
    return server::Page{"ok"};
  });
  Expect(asked == response.value_or("").starts_with("HTTP/1.1 200 "), "only a page is OK");
  Expect(response || received.find("\r\n\r\n") == std::string::npos, "a whole request is answered");
  return asked;
}

bool CallId(const std::string& header) {
  for (const std::string& id : {server::CallId(header, ""), server::CallId("", header)}) {
    Expect(!id.empty() && id.size() <= 128 && std::ranges::all_of(id, absl::ascii_isgraph),
           "an id can go in a trailer");
  }
  return header.find(server::CallId("", header)) != std::string::npos;
}

bool Reflection(const std::string& request) {
  const absl::StatusOr<std::string> reply = server::Reflect(request);
  Expect(!reply.ok() || reply->find(request) != std::string::npos, "the reply repeats the request");
  return reply.ok();
}

}  // namespace

std::vector<Target> ServerTargets() {
  return {{"numeral", Numeral, {"-000123456789012345678901234567890", "+0xAbc"}},
          {"reflection", Reflection, {"\x22\x11warpcalc.v1.Usage", "\x3A\x01*"}},
          {"http_request", HttpRequest, {"GET /metrics?a=b HTTP/1.1\r\nHost: a\r\n\r\n"}},
          {"call_id", CallId, {"00-0123456789abcdef0123456789abcdef-0123456789abcdef-01"}},
          {"token_file", Tokens, {"# clients\ndesk 0123456789abcdef\r\n"}},
          {"control_groups", ControlGroups, {"0::/a/b\n4:memory:/c\n"}},
          {"server_flags",
           Flags,
           {"--listen [::1]:5 --host-memory 2GiB --device cuda:1 --drain-seconds 2 --spin-seconds "
            "0.1",
            "--listen unix:///run/a.sock --socket-mode 0660"}}};
}

}  // namespace warpcalc::fuzz
