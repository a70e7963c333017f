// What the C++ client parses beside its messages.
#include "warpcalc/client.h"

#include <algorithm>

#include "client/cpp/addresses.h"
#include "client/cpp/failure.h"
#include "tests/fuzz/targets.h"

namespace warpcalc::fuzz {
namespace {

bool Addresses(const std::string& list) {
  const std::vector<std::string> addresses = client::AddressesIn(list);
  for (const std::string& address : addresses) {
    Expect(!address.empty() && list.find(address) != std::string::npos, "it is from the list");
    Expect(address.find(':') != std::string::npos || !client::IsThisHost(address + ".example:1"),
           "a name in another domain is not this host");
  }
  return std::ranges::any_of(addresses, client::IsThisHost);
}

// The bytes stand for both the message and the trailer, either of which a proxy may have written.
bool FailedCall(const std::string& bytes) {
  for (const auto code : {absl::StatusCode::kUnavailable, absl::StatusCode::kResourceExhausted,
                          absl::StatusCode::kCancelled, absl::StatusCode::kInternal}) {
    const absl::Status error = client::ErrorOf({code, bytes, bytes, "host:1", "job-7"});
    const client::Cause cause = client::CauseOf(error);
    Expect(error.code() == (cause == client::Cause::kFinal ? code : absl::StatusCode::kUnavailable),
           "only a final error keeps its code");
    Expect((client::RequestIdOf(error) == "job-7") == (cause != client::Cause::kUnreached),
           "a call that reached a server has its id");
    Expect(cause != client::Cause::kDeviceLost ||
               client::DetailOf(error).reason() == v1::ERROR_REASON_DEVICE_LOST,
           "only the server's detail says that a device was lost");
  }
  return true;
}

std::string TrailerOfALostDevice() {
  v1::ErrorDetail detail;
  detail.set_reason(v1::ERROR_REASON_DEVICE_LOST);
  v1::ErrorStatus trailer;
  trailer.add_details()->set_value(detail.SerializeAsString());
  return trailer.SerializeAsString();
}

}  // namespace

std::vector<Target> ClientTargets() {
  return {{"addresses", Addresses, {"a:1, dns:///LocalHost:2,127.0.0.1", "ipv6:[::1]:1,[::1]:2"}},
          {"failed_call", FailedCall, {TrailerOfALostDevice(), "failed to connect: status: 503"}}};
}

}  // namespace warpcalc::fuzz
