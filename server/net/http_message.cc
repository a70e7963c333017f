#include "server/net/http_message.h"

#include <sstream>

#include "gpu/core/sizes.h"

namespace warpcalc::server {
namespace {

// A browser sends the cookies of every other program on the same host.
constexpr size_t kMostRequestBytes = 32 * kKiB;

std::string Write(const Page& page, bool with_body = true) {
  std::ostringstream out;
  out << "HTTP/1.1 " << page.status << "\r\nContent-Type: " << page.type
      << "\r\nContent-Length: " << page.body.size()
      << "\r\nAllow: GET, HEAD\r\nConnection: close\r\n\r\n";
  if (with_body) out << page.body;
  return std::move(out).str();
}

}  // namespace

std::optional<std::string> RespondTo(std::string_view received, const PageSource& page_at) {
  if (received.size() > kMostRequestBytes)
    return Write({"the request is too long\n", "431 Request Header Fields Too Large"});
  if (received.find("\n\r\n") == std::string_view::npos &&
      received.find("\n\n") == std::string_view::npos)
    return std::nullopt;

  std::string method;
  std::string target;
  std::string version;
  std::istringstream(std::string(received.substr(0, received.find('\n')))) >> method >> target >>
      version;
  if (!version.starts_with("HTTP/1."))
    return Write({"this port takes HTTP/1.1; gRPC is on another\n", "400 Bad Request"});
  if (method != "GET" && method != "HEAD")
    return Write({"this port takes GET and HEAD\n", "405 Method Not Allowed"});
  return Write(page_at(target.substr(0, target.find('?'))), method == "GET");
}

}  // namespace warpcalc::server
