#include "tests/server/server_test.h"

namespace warpcalc::testing {

void ServerTest::Restart(std::vector<std::string> flags) {
  Stop();
  flags.insert(flags.end(), {"--device", GetParam()});
  server_ = std::make_unique<RunningServer>(flags);
  if (server_->started()) return;
  const std::string log = std::exchange(server_, nullptr)->process().err();
  if (log.find("no usable GPU") != std::string::npos) SKIP_WITHOUT_GPU(log);
  FAIL() << log;
}

void ServerTest::Stop() {
  if (server_ == nullptr) return;
  ASSERT_FALSE(server_->process().HasExited()) << server_->process().err();
  EXPECT_TRUE(server_->MetricBecomes(R"(warpcalc_device_memory_bytes{state="in_use"})", 0));
  EXPECT_EQ(server_->process().Terminate(), 0) << server_->process().err();
}

Finished ServerTest::Warpcalc(std::vector<std::string> words, const std::string& input) {
  words.insert(words.begin(), {"warpcalc", "--server", server().address()});
  Process process(words, input);
  const int status = process.Wait();
  return {status, process.out(), process.err()};
}

}  // namespace warpcalc::testing
