// Jobs that break hand-written CUDA programs, through the server.
#include <gmpxx.h>

#include <cmath>
#include <cstring>
#include <numbers>
#include <numeric>

#include "tests/reference/pricing.h"
#include "tests/server/server_test.h"

namespace warpcalc::testing {
namespace {

class HardJobs : public ServerTest {
 protected:
  // Streams the book in stock-sized messages. Returns the peak device memory reported.
  uint64_t PriceAndCheck(size_t rows, int steps) {
    constexpr size_t kRowsPerMessage = 80'000;
    std::vector<pricing::Option> book = reference::OrdinaryBook(rows, true, rows);
    // Two million American trees would keep a CPU busy for minutes.
    for (size_t row = 0; row < rows; ++row)
      book[row].american = on_gpu() ? row % 5 != 0 : row % 101 == 0;
    std::vector<v1::PriceRequest> requests;
    for (size_t at = 0; at < rows; at += kRowsPerMessage) {
      requests.push_back(
          PriceRequestOf(std::span(book).subspan(at, std::min(kRowsPerMessage, rows - at))));
      requests.back().set_method(v1::PRICING_METHOD_CRR);
      requests.back().set_steps(steps);
    }
    std::vector<double> prices;
    uint64_t peak = 0;
    const absl::Status status =
        client().PriceStream(Each(requests), [&](const v1::PriceResponse& response) {
          EXPECT_EQ(response.usage().device(), device());
          EXPECT_EQ(std::ranges::count(response.status(), v1::PRICE_STATUS_OK),
                    response.price_size());
          peak = std::max(peak, response.usage().peak_device_bytes());
          prices.insert(prices.end(), response.price().begin(), response.price().end());
          return absl::OkStatus();
        });
    EXPECT_TRUE(status.ok()) << status;
    EXPECT_EQ(prices.size(), rows);

    size_t off_the_closed_form = 0;
    for (size_t row = 0; row < prices.size(); ++row) {
      const double excess = prices[row] - reference::BlackScholes(book[row]);
      if (excess < -20.0 / steps || (!book[row].american && excess > 20.0 / steps))
        ++off_the_closed_form;
      if (row % (101 * (rows / 20'000)) == 0 || row == rows - 1) {
        EXPECT_NEAR(prices[row], reference::FullTree(book[row], steps), 1e-9) << row;
      }
    }
    EXPECT_EQ(off_the_closed_form, 0U);
    return peak;
  }

  v1::PiResponse Pi(uint64_t first, uint64_t samples) {
    v1::PiRequest request;
    request.set_seed(2026);
    request.set_first_sample(first);
    request.set_samples(samples);
    return client().Pi(request).value();
  }
};
INSTANTIATE_ON_DEVICES(HardJobs, "cpu", "cuda");

TEST_P(HardJobs, LargeBooks) {
  for (const int steps : {256, 512, 2048}) EXPECT_GT(PriceAndCheck(161'202, steps), 0U);
  PriceAndCheck(2'000'000, 2048);
}

TEST_P(HardJobs, LargeBooksIn64MiB) {
  constexpr uint64_t kLimit = uint64_t{64} << 20;
  Restart({"--device-memory", "64MiB"});
  EXPECT_EQ(client().GetInfo().value().limits().device_memory(), kLimit);
  for (const int steps : {256, 512, 2048}) EXPECT_LE(PriceAndCheck(161'202, steps), kLimit);
  EXPECT_LE(PriceAndCheck(2'000'000, 2048), kLimit);
  EXPECT_LE(server().Metric(R"(warpcalc_device_memory_bytes{state="reserved"})"), kLimit);
}

// The counts are those of reference::CountHits, which takes a minute over them.
TEST_P(HardJobs, PiPastA32BitCount) {
  EXPECT_EQ(Pi(0, 3'355'340'800).hits(), 2635264537U);
  EXPECT_EQ(Pi(0, 6'000'000'001).hits(), 4712399555U);
}

TEST_P(HardJobs, PiFromATrillionSamples) {
  if (!on_gpu()) GTEST_SKIP() << "takes a CPU half an hour";
  constexpr uint64_t kSamples = 1'000'000'000'000;
  const v1::PiResponse whole = Pi(0, kSamples);
  EXPECT_NEAR(whole.estimate(), std::numbers::pi, 7e-6);  // four standard deviations
  EXPECT_NEAR(whole.high() - whole.low(), 2 * 1.96 * 1.6422e-6, 1e-9);
  EXPECT_EQ(whole.hits(), 4712399555U + Pi(6'000'000'001, kSamples - 6'000'000'001).hits());
}

TEST_P(HardJobs, AThousandAdditionsOfLongDecimalsInEverySignCombination) {
  gmp_randclass random(gmp_randinit_default);
  const mpz_class smallest("1" + std::string(4095, '0'));
  // With opposite signs the sum crosses zero after a few additions.
  const mpz_class a = 5 * smallest + random.get_z_range(smallest);
  const mpz_class b = smallest + random.get_z_range(smallest);
  const auto column = [](const std::vector<mpz_class>& values) {
    std::string text;
    for (const mpz_class& value : values) text += (text.empty() ? "" : ",") + value.get_str();
    return text;
  };
  v1::BigintRequest request;
  request.add_op(v1::BIGINT_OP_ADD);
  request.mutable_a()->set_text(column({a, a, -a, -a}));
  request.mutable_b()->set_text(column({b, -b, b, -b}));
  const client::Client connection = client();
  for (int i = 0; i < 1000; ++i) *request.mutable_a() = connection.Bigint(request).value().result();
  EXPECT_TRUE(request.a().text() ==
              column({a + 1000 * b, a - 1000 * b, -a + 1000 * b, -a - 1000 * b}));
}

// A reply holds 523,776 of these items, and a slice a few less than 2^19.
TEST_P(HardJobs, ScansEitherSideOfEveryMessageSize) {
  const client::Client connection = client();
  for (const size_t edge :
       {size_t{1}, size_t{520'192}, size_t{523'776}, size_t{1} << 19, size_t{1} << 20}) {
    for (const size_t length : {edge - 1, edge, edge + 1}) {
      std::vector<int64_t> items(length);
      std::iota(items.begin(), items.end(), -1000);
      // The second message starts in the middle of a tile.
      std::vector<v1::ScanRequest> requests(3);
      requests[0].mutable_settings()->set_op(v1::SCAN_OP_SUM);
      requests[0].mutable_settings()->set_dtype(v1::DATA_TYPE_I64);
      requests[0].mutable_items()->mutable_raw()->assign(
          reinterpret_cast<const char*>(items.data()), 8 * length);
      *requests[2].mutable_items() = requests[0].items();
      std::string raw;
      ASSERT_OK(connection.ScanStream(Each(requests), [&](const v1::ScanResponse& response) {
        EXPECT_LT(response.ByteSizeLong() + 32, size_t{4} << 20);
        raw += response.items().raw();
        return absl::OkStatus();
      }));

      std::vector<int64_t> expected = items;
      expected.insert(expected.end(), items.begin(), items.end());
      std::inclusive_scan(expected.begin(), expected.end(), expected.begin());
      EXPECT_TRUE(
          std::ranges::equal(std::as_bytes(std::span(raw)), std::as_bytes(std::span(expected))))
          << length;
      EXPECT_TRUE(connection.Scan(requests[0]).value().items().raw() == raw.substr(0, 8 * length))
          << length;
    }
  }
}

TEST_P(HardJobs, LineOfSight) {
  constexpr int kPoints = 10'007;
  v1::ScanRequest request;
  request.mutable_settings()->set_op(v1::SCAN_OP_MAX);
  request.mutable_settings()->set_dtype(v1::DATA_TYPE_F64);
  request.mutable_settings()->set_exclusive(true);
  const auto height = [](int x) { return x * x * 1e-4 * (1 + std::sin(x / 200.0)) - 2; };
  for (int x = 1; x <= kPoints; ++x) request.mutable_items()->add_floats(std::atan2(height(x), x));
  const v1::Items horizon = client().Scan(request).value().items();

  int visible = 0;
  for (int x = 1; x <= kPoints; ++x) {
    bool blocked = false;
    for (int nearer = x - 1; nearer >= 1 && !blocked; --nearer)
      blocked = height(nearer) * x >= height(x) * nearer;
    ASSERT_EQ(request.items().floats(x - 1) > horizon.floats(x - 1), !blocked) << x;
    visible += blocked ? 0 : 1;
  }
  EXPECT_TRUE(visible > 1000 && visible < 9000) << visible;
}

TEST_P(HardJobs, OperandsAtOddOffsets) {
  v1::BigintRequest request;
  request.add_op(v1::BIGINT_OP_MUL);
  request.mutable_b()->set_text("-257");
  std::vector<mpz_class> expected;
  for (const int size : {1, 3, -7, 0, 13, -2047, 5, 255}) {
    request.mutable_a()->add_sizes(size);
    request.mutable_a()->mutable_magnitudes()->append(std::abs(size), '\xFF');
    expected.emplace_back(((mpz_class(1) << mp_bitcnt_t{8} * std::abs(size)) - 1) *
                          (size < 0 ? 257 : -257));
  }
  const v1::Integers result = client().Bigint(request).value().result();
  ASSERT_EQ(result.sizes_size(), std::ssize(expected));
  const char* bytes = result.magnitudes().data();
  for (int row = 0; row < result.sizes_size(); bytes += std::abs(result.sizes(row++))) {
    mpz_class value;
    mpz_import(value.get_mpz_t(), std::abs(result.sizes(row)), -1, 1, 0, 0, bytes);
    EXPECT_TRUE((result.sizes(row) < 0 ? mpz_class(-value) : value) == expected[row]) << row;
  }
}

}  // namespace
}  // namespace warpcalc::testing
