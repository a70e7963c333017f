#pragma once

#include <gmock/gmock.h>
#include <google/protobuf/text_format.h>

#include <memory>

#include "gpu/device/cpu_device.h"
#include "tests/support/environment.h"
#include "tests/support/requests.h"
#include "tests/support/running_server.h"

namespace warpcalc::testing {

template <class Message>
Message Parse(const std::string& text) {
  Message message;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &message)) << text;
  return message;
}

inline void ExpectRefusal(const absl::Status& status, absl::StatusCode code,
                          const std::string& field) {
  EXPECT_EQ(status.code(), code) << status;
  EXPECT_THAT(std::string(status.message()), ::testing::HasSubstr(field + ": "));
  EXPECT_EQ(client::DetailOf(status).field(), field);
  EXPECT_EQ(client::DetailOf(status).has_index(), code == absl::StatusCode::kOutOfRange);
}

template <class Result>
void ExpectInvalid(const Result& result, const std::string& field) {
  ExpectRefusal(result.status(), absl::StatusCode::kInvalidArgument, field);
}

// The request had one more than the limit in this field.
template <class Result>
void ExpectPastLimit(const Result& result, const std::string& field, uint64_t limit) {
  ExpectInvalid(result, field);
  EXPECT_EQ(client::DetailOf(result.status()).limit(), limit);
  EXPECT_EQ(client::DetailOf(result.status()).needed(), limit + 1);
}

// A reply of a pi run on the CPU covers samples in proportion to the cores. Runs that need several
// replies grow by this factor.
inline uint64_t PiScale() { return 1 + CpuDevice().info().processors / 24; }

struct Finished {
  int status;
  std::string out;
  std::string err;
};

// Starts a server on the device that the parameter names. Afterwards it must still be alive, hold
// no device memory, and exit cleanly.
class ServerTest : public ::testing::TestWithParam<std::string> {
 protected:
  void SetUp() override { Restart({}); }
  void TearDown() override { Stop(); }
  void Restart(std::vector<std::string> flags);

  bool on_gpu() const { return GetParam() == "cuda"; }
  std::string device() const { return on_gpu() ? "cuda:0" : "cpu"; }
  RunningServer& server() { return *server_; }
  client::Client client() { return WithoutRetries(server_->address()); }
  // Runs the command line against the server.
  Finished Warpcalc(std::vector<std::string> words, const std::string& input = "");

 private:
  void Stop();

  std::unique_ptr<RunningServer> server_;
};

}  // namespace warpcalc::testing
