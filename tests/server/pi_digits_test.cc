// The digits of pi through the real server.
#include "tests/server/server_test.h"
#include "warpcalc/arrays.h"

namespace warpcalc::testing {
namespace {

class PiDigitsService : public ServerTest {
 protected:
  auto Digits(const std::string& text) {
    return client().PiDigits(Parse<v1::PiDigitsRequest>(text));
  }
};
INSTANTIATE_ON_DEVICES(PiDigitsService, "cpu", "cuda");

TEST_P(PiDigitsService, CutsItsDigitsAndSkipsThoseAlreadySent) {
  EXPECT_EQ(client::PiDigits(client(), 4).value(), "3.1415");
  const v1::PiDigitsResponse nines = Digits("digits: 767 skip: 758").value();
  EXPECT_EQ(nines.digits(), "134999999");
  EXPECT_EQ(nines.first_digit(), 758U);
}

TEST_P(PiDigitsService, RefusesAtOnceWhatItCannotDo) {
  const uint64_t most = client().GetInfo().value().limits().pi_digits();
  ExpectInvalid(Digits("digits: 0"), "digits");
  ExpectInvalid(Digits("digits: 5 skip: 5"), "skip");
  ExpectPastLimit(client::PiDigits(client(), most + 1), "digits", most);

  Restart({"--device-memory", "16MiB", "--host-memory", "64MiB"});
  ExpectRefusal(Digits("digits: 10000000").status(), absl::StatusCode::kResourceExhausted,
                "message_bytes");
  const absl::Status status = client::PiDigits(client(), 10'000'000).status();
  ExpectRefusal(status, absl::StatusCode::kResourceExhausted, "device_memory");
  EXPECT_GT(client::DetailOf(status).needed(), 8U << 20);
}

TEST_P(PiDigitsService, AStoppedRunFreesItsMemory) {
  EXPECT_TRUE(absl::IsDeadlineExceeded(
      client::PiDigits(client().WithTimeout(0.1), on_gpu() ? 100'000'000 : 10'000'000).status()));
  EXPECT_TRUE(server().MetricBecomes(R"(warpcalc_device_memory_bytes{state="in_use"})", 0));
}

}  // namespace
}  // namespace warpcalc::testing
