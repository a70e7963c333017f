// Scans through the real server and the command line.
#include "tests/reference/scan.h"
#include "client/cpp/failure.h"

#include <random>

#include "tests/server/server_test.h"
#include "warpcalc/arrays.h"

namespace warpcalc::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::HasSubstr;

class ScanService : public ServerTest {
 protected:
  auto Scan(const std::string& text) { return client().Scan(Parse<v1::ScanRequest>(text)); }

  std::string Print(std::vector<std::string> words, const std::string& input = "") {
    words.insert(words.begin(), "scan");
    const Finished run = Warpcalc(words, input);
    EXPECT_EQ(run.status, 0) << run.err;
    return run.out;
  }
};
INSTANTIATE_ON_DEVICES(ScanService, "cpu", "cuda");

TEST_P(ScanService, TakesEveryOption) {
  EXPECT_THAT(Scan("settings {op: 9 dtype: 5 reverse: true initial {floats: 8} widen: true} "
                   "items {floats: [1, 2, 4]} coefficients {floats: 0.5} boundaries: 1")
                  .value()
                  .items()
                  .floats(),
              ElementsAre(5, 6, 8));
  EXPECT_THAT(
      Scan("settings {op: 4 dtype: 1 exclusive: true row_length: 3} items {ints: [2, 3, 4, 5, 6]}")
          .value()
          .items()
          .ints(),
      ElementsAre(1, 2, 6, 1, 5));
  const absl::Status overflow =
      Scan("settings {op: 1 dtype: 3 reverse: true} items {uints: [0, 0, 1, 4294967295]}").status();
  EXPECT_THAT(std::string(overflow.message()), HasSubstr("index 2 does"));
  EXPECT_EQ(client::DetailOf(overflow).index(), 2U);
}

TEST_P(ScanService, CoefficientsKeepTheirPrecisionBesideFloats) {
  std::string ones;
  std::string table = "b,a\n";
  for (int i = 0; i < 200'000; ++i) {
    ones += "1\n";
    table += "1,0.99999\n";
  }
  // (1 - a^n) / (1 - a). With the coefficient rounded to a float, it would be 86386.00.
  EXPECT_THAT(Print({"-", "--op", "linear", "--dtype", "f32", "--coefficient", "0.99999"}, ones),
              EndsWith("\n86466.61\n"));
  EXPECT_THAT(
      Print({"-", "--op", "linear", "--dtype", "f32", "--column", "b", "--coefficient", "a"},
            table),
      EndsWith(",86466.61\n"));
  const std::vector<float> items(200'000, 1);
  const auto last = [&](const auto& coefficients) {
    return client::Scan<float, double>(client(), items,
                                       {.op = v1::SCAN_OP_LINEAR, .coefficients = coefficients})
        .value()
        .back();
  };
  EXPECT_NEAR(last(std::vector(items.size(), 0.99999)), 86466.61, 0.005);
  EXPECT_NEAR(last(std::array{0.99999F}), 86386.00, 0.005);

  // Raw coefficients have the items' type. These are 0.5 and 0.25.
  EXPECT_THAT(Scan(R"(settings {op: 9 dtype: 5 initial {floats: 8}} items {floats: [4, 1]}
                      coefficients {raw: "\0\0\0\x3F\0\0\x80\x3E"})")
                  .value()
                  .items()
                  .floats(),
              ElementsAre(8, 3));
}

TEST_P(ScanService, NamesWhatIsMalformed) {
  ExpectInvalid(Scan("settings {op: 5 dtype: 6}"), "settings.dtype");
  ExpectInvalid(Scan("settings {op: 9 dtype: 1}"), "settings.dtype");
  ExpectInvalid(Scan("settings {op: 1 dtype: 1 initial {ints: [1, 2]}}"), "settings.initial");
  ExpectInvalid(
      Scan("settings {op: 9 dtype: 6} items {floats: [1, 2, 3]} coefficients {floats: [1, 2]}"),
      "coefficients");
  ExpectInvalid(Scan("settings {op: 1 dtype: 6} coefficients {floats: 1}"), "coefficients");
  ExpectInvalid(Scan("settings {op: 1 dtype: 1} items {ints: [1, 2]} boundaries: [2, 1]"),
                "boundaries[1]");
  ExpectInvalid(Scan("settings {op: 1 dtype: 1} items {ints: [1, 2]} boundaries: 3"),
                "boundaries[0]");
  ExpectInvalid(Scan("settings {op: 1 dtype: 1 row_length: 2} boundaries: 0"), "boundaries");
  ExpectInvalid(Scan("settings {op: 1 dtype: 1} boundaries: [0, 0]"), "boundaries");
  ExpectInvalid(Scan("settings {op: 1 dtype: 1} resume_token: 'x'"), "resume_token");
}

TEST_P(ScanService, AnotherServerGoesOnFromAnyReplyWithTheSameBits) {
  std::mt19937_64 random(1);
  reference::Numbers numbers(1'500'001);
  for (long double& number : numbers) number = std::normal_distribution()(random);
  const std::vector<std::byte> bytes = reference::Pack(numbers, scan::ItemType::kF64);
  std::vector requests = {
      Parse<v1::ScanRequest>("settings {op: 1 dtype: 6 reverse: true} boundaries: [5, 600000]")};
  std::string& raw = *requests[0].mutable_items()->mutable_raw();
  raw.assign(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  const std::string whole = client().Scan(requests[0]).value().items().raw();

  std::string results;
  while (!raw.empty()) {
    Restart({"--workers", results.empty() ? "1" : "3"});
    const std::vector sent = requests;
    const absl::Status status = client().ScanStream(Each(sent), [&](const v1::ScanResponse& reply) {
      results.insert(0, reply.items().raw());
      raw.resize(raw.size() - reply.items().raw().size());
      if (raw.size() < 8 * 600'000) requests[0].mutable_boundaries()->Truncate(1);
      requests[0].set_resume_token(reply.resume_token());
      return absl::AbortedError("one reply from each");
    });
    ASSERT_TRUE(absl::IsAborted(status)) << status;
  }
  EXPECT_TRUE(results == whole);
}

TEST_P(ScanService, AStreamPassesTwoToThe32ItemsInConstantMemory) {
  if (!on_gpu()) GTEST_SKIP() << "takes a CPU minutes";
  Restart({"--host-memory", "256MiB"});
  constexpr uint32_t kEach = 250'007;
  const std::vector<uint32_t> items(kEach, 3);
  uint64_t sent = 0;
  uint64_t received = 0;
  double early_memory = 0;
  ASSERT_OK(client().ScanStream(
      [&](v1::ScanRequest& request) {
        if (sent == 0) request = Parse<v1::ScanRequest>("settings {op: 1 dtype: 3 overflow: 1}");
        request.mutable_items()->mutable_raw()->assign(reinterpret_cast<const char*>(items.data()),
                                                       4 * items.size());
        return std::exchange(sent, sent + kEach) < (uint64_t{1} << 32) + kEach;
      },
      [&](const v1::ScanResponse& reply) {
        const std::string& raw = reply.items().raw();
        received += raw.size() / 4;
        if (received == uint64_t{1000} * kEach)
          early_memory = server().Metric("process_resident_memory_bytes");
        const auto expected = static_cast<uint32_t>(3 * received);
        return raw.ends_with({reinterpret_cast<const char*>(&expected), 4})
                   ? absl::OkStatus()
                   : absl::InternalError("a wrong sum");
      }));
  EXPECT_GT(received, uint64_t{1} << 32);
  EXPECT_LT(server().Metric("process_resident_memory_bytes"), early_memory + 100e6);
}

// The last bits of a product of doubles depend on the order of every operation.
TEST_P(ScanService, SharesOnSeveralServersHaveTheBitsOfOneStream) {
  RunningServer other({"--device", "cpu"});
  const client::Client both({.address = server().address() + "," + other.address()});
  std::mt19937_64 random(1);
  std::vector<double> items(900'001);
  for (double& item : items) item = std::uniform_real_distribution(0.99, 1.01)(random);
  const std::vector<uint64_t> places = {5, 300'001, 300'002, uint64_t{70} * 8192, 610'000};

  for (const bool reverse : {false, true}) {
    for (const uint64_t row_length : {0, 768, 9001}) {
      SCOPED_TRACE(::testing::Message() << "reverse " << reverse << ", rows of " << row_length);
      auto whole = Parse<v1::ScanRequest>("settings {op: 4 dtype: 6 initial {floats: 1.1}}");
      whole.mutable_settings()->set_reverse(reverse);
      whole.mutable_settings()->set_row_length(row_length);
      whole.mutable_items()->set_raw(reinterpret_cast<const char*>(items.data()), 8 * items.size());
      client::ScanSettings<double> settings{
          .op = v1::SCAN_OP_PRODUCT, .reverse = reverse, .row_length = row_length, .initial = 1.1};
      if (row_length == 0) settings.boundaries = places;
      whole.mutable_boundaries()->Add(settings.boundaries.begin(), settings.boundaries.end());
      const std::string expected = client().Scan(whole).value().items().raw();
      const std::vector<double> shared = client::Scan<double>(both, items, settings).value();
      EXPECT_TRUE(expected == std::string_view(reinterpret_cast<const char*>(shared.data()),
                                               8 * shared.size()));
    }
  }
  // One stream for each scan would come to six at most.
  EXPECT_GT(other.MetricSum("warpcalc_requests_total"), 6);
}

TEST_P(ScanService, TheFirstOverflowIsNamedWhicheverShareEndsFirst) {
  std::vector<int32_t> items(2'200'000);
  std::fill(items.begin() + 1'049'998, items.end(), 1 << 30);  // in all but the first share
  const absl::Status status = client::Scan<int32_t>(client(), items, {.row_length = 1000}).status();
  ExpectRefusal(status, absl::StatusCode::kOutOfRange, "items");
  EXPECT_THAT(std::string(status.message()), HasSubstr("index 1049999 "));
  EXPECT_EQ(client::DetailOf(status).index(), 1'049'999U);

  std::ranges::reverse(items);
  const absl::Status back =
      client::Scan<int32_t>(client(), items, {.reverse = true, .row_length = 1000}).status();
  EXPECT_THAT(std::string(back.message()), HasSubstr("index 1049999, counting back"));
  EXPECT_EQ(client::DetailOf(back).index(), 1'049'999U);
}

TEST_P(ScanService, AnOverflowIsRestatedInTheServersWords) {
  for (const bool reverse : {false, true}) {
    std::vector<v1::ScanRequest> requests(1);
    v1::ScanSettings& settings = *requests[0].mutable_settings();
    settings.set_op(v1::SCAN_OP_SUM);
    settings.set_dtype(v1::DATA_TYPE_I32);
    settings.set_reverse(reverse);
    settings.mutable_initial()->add_ints(INT32_MAX);
    requests[0].mutable_items()->add_ints(1);
    const absl::Status sent = client().ScanStream(
        Each(requests), [](const v1::ScanResponse& /*reply*/) { return absl::OkStatus(); });
    EXPECT_TRUE(client::DetailOf(sent).has_index());  // though it is 0
    const absl::Status restated = client::OverflowAt(sent, 0, reverse);
    EXPECT_EQ(restated.message(), sent.message());
    EXPECT_EQ(client::RequestIdOf(restated), client::RequestIdOf(sent));
  }
}

TEST_P(ScanService, TheCommandLineScansAColumnByGroups) {
  const std::string table = "day,Ticker,gain,keep\n1,\"a,b\",1,0.5\n2,\"a,b\",2,0.25\n1,c,4,1\n";
  EXPECT_EQ(Print({"-", "--column", "gain", "--by", "ticker"}, table),
            "day,Ticker,gain,keep,result\n1,\"a,b\",1,0.5,1\n2,\"a,b\",2,0.25,3\n1,c,4,1,4\n");
  EXPECT_EQ(Print({"-", "--column", "gain", "--op", "linear", "--coefficient", "keep", "--reverse"},
                  table),
            "day,Ticker,gain,keep,result\n1,\"a,b\",1,0.5,2.5\n2,\"a,b\",2,0.25,3\n1,c,4,1,4\n");
  EXPECT_EQ(Print({"-", "--op", "linear", "--coefficient", "2", "--initial", "1"}, "1\n1\n"),
            "3\n7\n");
  EXPECT_EQ(Print({"-", "--dtype", "u32", "--widen"}, "4294967295\n1\n"),
            "4294967295\n4294967296\n");
  EXPECT_EQ(Print({"-", "--column", "v"}, "v\n1\n\"\"\n3\n"), "v,result\n1,1\n,\n3,4\n");
  EXPECT_THAT(Warpcalc({"scan", "-", "--column", "v"}, "v\n1\nx\n3\n").err, HasSubstr("line 3"));
  EXPECT_EQ(Warpcalc({"scan", "-", "--column", "loss"}, table).status, 2);
}

TEST_P(ScanService, TheCommandLineScansLongPipesAndFilesInReverse) {
  constexpr int kCount = 400'003;
  std::string ones;
  std::string rows;
  std::string whole;
  for (int i = 0; i < kCount; ++i) {
    ones += "1\n";
    rows += std::to_string(std::min(1000 - i % 1000, kCount - i)) + '\n';
    whole += std::to_string(kCount - i) + '\n';
  }
  EXPECT_TRUE(Print({"-", "--reverse", "--row-length", "1000"}, ones) == rows);

  const TemporaryFolder folder;
  Print({"-", "--op", "max", "--dtype", "i64", "-o", folder.Path("ones.npy")}, ones);
  Print({folder.Path("ones.npy"), "--reverse", "-o", folder.Path("sums.npy")});
  EXPECT_TRUE(Print({folder.Path("sums.npy"), "--op", "min"}) == whole);
}

TEST_P(ScanService, TheCommandLineScansTheLastAxisOfANumpyArray) {
  const TemporaryFolder folder;
  const auto file = [&](const std::string& dictionary, int items) {
    std::string bytes =
        std::string("\x93NUMPY\1\0", 8) + static_cast<char>(dictionary.size()) + '\0' + dictionary;
    for (int i = 1; i <= items; ++i) bytes += std::string(3, '\0') + static_cast<char>(i);
    return folder.Write("array.npy", bytes);
  };
  const std::string dictionary = "{'descr': '>i4', 'fortran_order': False, 'shape': (2, 3), }\n";
  EXPECT_EQ(Print({file(dictionary, 6)}), "1\n3\n6\n4\n9\n15\n");
  EXPECT_THAT(Warpcalc({"scan", file(dictionary, 5)}).err, HasSubstr("does not match its shape"));
  EXPECT_EQ(Print({file("{'descr': '>i4', 'fortran_order': True, 'shape': (2, 3)}", 6)}),
            "1\n4\n9\n2\n6\n12\n");
}

}  // namespace
}  // namespace warpcalc::testing
