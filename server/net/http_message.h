// As much of HTTP/1.1 as probes, scrapers and browsers need: one request for each connection,
// with no body.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace warpcalc::server {

struct Page {
  std::string body;
  std::string_view status = "200 OK";
  std::string_view type = "text/plain; charset=utf-8";
};

using PageSource = std::function<Page(std::string_view path)>;

// The whole response to what a connection has sent so far, or nothing while more must come.
std::optional<std::string> RespondTo(std::string_view received, const PageSource& page_at);

}  // namespace warpcalc::server
