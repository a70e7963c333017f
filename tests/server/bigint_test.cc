// Big integers through the real server: forms, folds, limits, and values longer than a message.
#include "tests/reference/bigint.h"

#include "server/codecs/bigint/bigint_batch.h"
#include "tests/server/server_test.h"
#include "warpcalc/arrays.h"

namespace warpcalc::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

void SetBinary(const mpz_class& number, v1::Integers& column) {
  const std::span<const std::byte> bytes = reference::ViewOf(number).magnitude();
  column.mutable_magnitudes()->assign(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  column.add_sizes(number < 0 ? -std::ssize(bytes) : std::ssize(bytes));
}

mpz_class OnlyValue(const v1::Integers& column) {
  if (column.has_text()) return mpz_class(column.text(), 0);
  EXPECT_EQ(std::abs(column.sizes(0)), std::ssize(column.magnitudes()));
  return reference::FromInteger(
      {column.sizes(0) < 0, std::as_bytes(std::span(column.magnitudes()))});
}

// Cuts a stream's batch into runs, as a server does.
class BigintRuns : public ::testing::Test {
 protected:
  void Cut(v1::BigintRequest request) {
    batch_ = server::BigintBatch::Read(std::make_shared<v1::BigintRequest>(std::move(request)), 0,
                                       DeviceKind::kCpu)
                 .value();
    const server::CodecOptions options{true, &device_.info(), &admission_};
    for (uint64_t row = 0; row < batch_->rows(); row += runs_.back().rows) {
      runs_.push_back(batch_->NextRun({row, batch_->rows() - row}, options).value());
      EXPECT_EQ(batch_->AwaitsSharedDecimal(), row > 0 && !batch_->is_fold());
    }
    ASSERT_GT(runs_.size(), 1U);
  }

  // How many of the runs leave a value of column a to the device.
  int CountConversions() {
    int count = 0;
    for (const server::BigintBatch::Run& run : runs_) {
      bigint::DecimalJobs jobs;
      run.operands[0]->ReadSome(std::numeric_limits<double>::infinity(), jobs);
      count += static_cast<int>(jobs.jobs().size());
      run.operands[0]->TakeDecimals(jobs);
      EXPECT_FALSE(batch_->AwaitsSharedDecimal());
    }
    return count;
  }

  const std::string long_decimal_ = "a {text: '" + std::string(40'000, '7') + "'}";
  CpuDevice device_;
  server::Admission admission_{"places", 100, 16 * kMiB};
  std::shared_ptr<server::BigintBatch> batch_;
  std::vector<server::BigintBatch::Run> runs_;
};

TEST_F(BigintRuns, ShareOneConversionOfALongDecimal) {
  auto request = Parse<v1::BigintRequest>(long_decimal_ + "b {text: '1'} result_form: 2");
  request.mutable_op()->resize(1000, v1::BIGINT_OP_ADD);
  Cut(std::move(request));
  EXPECT_EQ(CountConversions(), 1);
}

TEST_F(BigintRuns, OfEmptyGroupsConvertNothing) {
  auto request = Parse<v1::BigintRequest>(long_decimal_ + "fold: 1");
  request.mutable_group_sizes()->resize(100'000, 0);
  request.add_group_sizes(1);
  Cut(std::move(request));
  runs_.pop_back();
  EXPECT_EQ(CountConversions(), 0);
}

TEST(BigintBatch, CountsZerosTowardsTheLimitOfABatchGcd) {
  auto request = std::make_shared<v1::BigintRequest>(Parse<v1::BigintRequest>("fold: 3"));
  request->mutable_a()->mutable_sizes()->resize(bigint::MaxOperandBits(DeviceKind::kCpu) / 32 + 1,
                                                0);
  const auto batch = server::BigintBatch::Read(request, 0, DeviceKind::kCpu).value();
  EXPECT_THAT(batch->CheckBatchGcd(0).ToString(), HasSubstr("operand_bits"));
}

class BigintService : public ServerTest {
 protected:
  auto Bigint(const std::string& text) { return client().Bigint(Parse<v1::BigintRequest>(text)); }
  std::string Result(const std::string& text) { return Bigint(text).value().result().text(); }

  absl::StatusOr<std::vector<v1::BigintResponse>> Stream(
      const std::vector<v1::BigintRequest>& requests) {
    std::vector<v1::BigintResponse> replies;
    const absl::Status status =
        client().BigintStream(Each(requests), [&](const v1::BigintResponse& reply) {
          replies.push_back(reply);
          return absl::OkStatus();
        });
    if (!status.ok()) return status;
    return replies;
  }

  static void ExpectLimit(const absl::Status& status, const std::string& name, uint64_t limit) {
    EXPECT_THAT(std::string(status.message()), HasSubstr(name));
    EXPECT_EQ(client::DetailOf(status).limit(), limit);
  }
};
INSTANTIATE_ON_DEVICES(BigintService, "cpu", "cuda");

TEST_P(BigintService, RowsFailAlone) {
  const v1::BigintResponse response =
      Bigint(
          "op: [1, 2, 3, 6, 6, 1, 6, 7, 4] a {text: '+5,1 2,-0x10,-2,2,,2,2,1'} "
          "b {text: '003,3,3,3,3,3,3,x,-0'} m {text: ',,x,7,0,,,4,'}")
          .value();
  EXPECT_EQ(response.result().text(), "8,,-48,6,,,,,");
  EXPECT_THAT(response.status(),
              ElementsAre(v1::BIGINT_STATUS_OK, v1::BIGINT_STATUS_MALFORMED, v1::BIGINT_STATUS_OK,
                          v1::BIGINT_STATUS_OK, v1::BIGINT_STATUS_MODULUS_NOT_POSITIVE,
                          v1::BIGINT_STATUS_MALFORMED, v1::BIGINT_STATUS_MALFORMED,
                          v1::BIGINT_STATUS_NO_INVERSE, v1::BIGINT_STATUS_DIVISION_BY_ZERO));
  EXPECT_GT(response.conversion_seconds(), 0);
}

TEST_P(BigintService, AnswersInEveryForm) {
  const std::string request = "op: [2, 4, 2] a {text: '0,-700,258'} b {text: '258'} ";
  const v1::BigintResponse binary = Bigint(request + "result_form: 2").value();
  EXPECT_THAT(binary.result().sizes(), ElementsAre(-2, -1, 0));
  EXPECT_EQ(binary.result().magnitudes(), "\x02\x01\x02");
  EXPECT_THAT(binary.remainder().sizes(), ElementsAre(0, -1, 0));
  const v1::BigintResponse hex = Bigint(request + "result_form: 3 floor: true").value();
  EXPECT_EQ(hex.result().text(), "-0x102,-0x3,0x0");
  EXPECT_EQ(hex.remainder().text(), ",0x4a,");
  EXPECT_EQ(Result("op: 9 a {text: '2007193456621,1000000007,-7'}"), "0,1,0");
  EXPECT_EQ(Bigint("op: 9 a {sizes: 0}").value().conversion_seconds(), 0);
}

TEST_P(BigintService, Folds) {
  EXPECT_EQ(Result("fold: 1 a {text: '1,-2,-30'}"), "-31");
  EXPECT_EQ(Result("fold: 1 a {text: '1,-2,-30'} m {text: '7'}"), "4");
  EXPECT_EQ(Result("fold: 2 a {text: '5,-2,30'} m {text: '7'}"), "1");
  EXPECT_EQ(Result("fold: 2 result_form: 1"), "1");
  EXPECT_EQ(Bigint("fold: 2 a {text: '5'} m {text: '-7'}").value().status(0),
            v1::BIGINT_STATUS_MODULUS_NOT_POSITIVE);
  ExpectInvalid(Bigint("fold: 1 a {text: '1,2,x'}"), "a[2]");
  ExpectInvalid(Bigint("fold: 1 op: 1 a {text: '1'}"), "op");
  ExpectInvalid(Bigint("fold: 1 a {text: '1'} b {text: '1'}"), "b");
  ExpectInvalid(Bigint("fold: 1 a {text: '1,2'} m {text: '3,4'}"), "m");
  ExpectInvalid(Bigint("fold: 4"), "fold");

  std::string numbers = "1";
  for (int i = 2; i <= 50'000; ++i) numbers += "," + std::to_string(i);
  EXPECT_TRUE(Result("fold: 2 a {text: '" + numbers + "'}") ==
              mpz_class(factorial(mpz_class(50'000))).get_str());
}

TEST_P(BigintService, FoldsByGroup) {
  EXPECT_EQ(Result("fold: 1 a {text: '1,-2,-30,4'} group_sizes: [0, 3, 1]"), "0,-31,4");
  EXPECT_EQ(Result("fold: 2 a {text: '5,-2,30'} m {text: '7'} group_sizes: [2, 0, 1]"), "4,1,2");
  EXPECT_EQ(Result("fold: 2 a {text: '5'} group_sizes: [0, 1, 0]"), "1,5,1");
  ExpectInvalid(Bigint("fold: 1 a {text: '1,2'} group_sizes: [1, 2]"), "group_sizes");
  ExpectInvalid(Bigint("op: 9 a {text: '1'} group_sizes: 1"), "group_sizes");

  // These need several replies.
  const std::vector<uint32_t> sizes(3000, 2);
  std::vector<std::string> values;
  values.reserve(6000);
  for (int i = 0; i < 6000; ++i)
    values.push_back("0x" + std::to_string(i + 1) + std::string(2000, '0'));
  const auto sums =
      client::Bigint<std::string>(
          client(), {.a = values, .fold = v1::BIGINT_FOLD_SUM, .hex = true, .group_sizes = sizes})
          .value();
  ASSERT_EQ(sums.result.size(), sizes.size());
  for (size_t i = 0; i < sizes.size(); ++i)
    EXPECT_TRUE(mpz_class(sums.result[i], 0) ==
                mpz_class(values[2 * i], 0) + mpz_class(values[2 * i + 1], 0));
}

TEST_P(BigintService, TakesABatchGcd) {
  const v1::BigintResponse reply = Bigint("fold: 3 a {text: '15,0,35,-3,11,11'}").value();
  EXPECT_EQ(reply.result().text(), "5,,5,,11,11");
  EXPECT_EQ(reply.status(1), v1::BIGINT_STATUS_MODULUS_NOT_POSITIVE);
  ExpectInvalid(Bigint("fold: 3 a {text: '1,x'}"), "a[1]");
  ExpectInvalid(Bigint("fold: 3 a {text: '1'} m {text: '3'}"), "m");
  ExpectInvalid(Bigint("fold: 3 a {text: '1'} group_sizes: 1"), "group_sizes");

  // One long value pads all the others past the limit.
  const v1::Limits limits = client().GetInfo().value().limits();
  std::vector<std::string> values(limits.operand_bits() / limits.modular_bits() + 1, "1");
  values[0] = "0x" + std::string(limits.modular_bits() / 4, 'f');
  const auto batch_gcd = [&] {
    return client::Bigint<std::string>(client(), {.a = values, .fold = v1::BIGINT_FOLD_BATCH_GCD});
  };
  ExpectLimit(batch_gcd().status(), "operand_bits", limits.operand_bits());

  // These need several replies.
  values.assign(400'000, "1");
  values.front() = "6";
  values.back() = "15";
  const std::vector<std::string> divisors = batch_gcd().value().result;
  values.front() = values.back() = "3";
  EXPECT_TRUE(divisors == values);
}

TEST_P(BigintService, TakesRootsPowersAndAFermatTest) {
  EXPECT_EQ(Result("op: [10, 11, 11, 10, 11] a {text: '99,-2,0,-1,2'} b {text: ',5,0,,-1'}"),
            "9,-32,1,,");
  const mpz_class prime = (mpz_class(1) << 19937) - 1;
  EXPECT_EQ(Result("op: 6 a {text: '3'} b {text: '" + mpz_class(prime - 1).get_str() +
                   "'} m {text: '" + prime.get_str() + "'}"),
            "1");
}

TEST_P(BigintService, ConvertsLongDecimalsOnTheDevice) {
  gmp_randclass random(gmp_randinit_default);
  const mpz_class b = -random.get_z_bits(150'000);
  const std::vector<mpz_class> a = {random.get_z_bits(400'000), 7, -random.get_z_bits(200'000)};
  const v1::BigintResponse reply = Bigint("op: 4 a {text: '00" + a[0].get_str() + ",7," +
                                          a[2].get_str() + "'} b {text: '" + b.get_str() + "'}")
                                       .value();
  const auto column = [&](auto of) {
    return mpz_class(of(a[0])).get_str() + "," + mpz_class(of(a[1])).get_str() + "," +
           mpz_class(of(a[2])).get_str();
  };
  EXPECT_TRUE(reply.result().text() == column([&](const mpz_class& x) { return x / b; }));
  EXPECT_TRUE(reply.remainder().text() == column([&](const mpz_class& x) { return x % b; }));

  // A refusal that comes only after a conversion on the device.
  ExpectInvalid(Bigint("op: [1, 9] a {text: '" + a[0].get_str() + "," + std::string(4933, '9') +
                       "'} b {text: '1'}"),
                "a[1]");
}

TEST_P(BigintService, PartsShareALongDecimal) {
  const mpz_class a = -(mpz_class(1) << 200'000) / 7;
  auto request = Parse<v1::BigintRequest>("op: 1 result_form: 3 a {text: '" + a.get_str() + "'}");
  constexpr int kRows = 500;
  for (int row = 0; row < kRows; ++row)
    request.mutable_b()->mutable_text()->append((row > 0 ? "," : "") + std::to_string(row));
  const std::vector<v1::BigintResponse> replies = Stream({request}).value();
  EXPECT_GT(replies.size(), 4U);
  int row = 0;
  for (const v1::BigintResponse& reply : replies) {
    const std::string& text = reply.result().text();
    EXPECT_TRUE(mpz_class(text.substr(0, text.find(',')), 0) == a + row);
    row += reply.status_size();
  }
  EXPECT_EQ(row, kRows);
}

// Scanning the padding for each row would take hours.
TEST_P(BigintService, ScansASharedOperandOnce) {
  constexpr int kRows = 200'000;
  auto sums = Parse<v1::BigintRequest>("a {text: '1'}");
  sums.mutable_op()->resize(kRows, v1::BIGINT_OP_ADD);
  sums.mutable_b()->set_magnitudes('\1' + std::string(3 * kMiB, '\0'));
  sums.mutable_b()->add_sizes(3 * kMiB + 1);
  EXPECT_TRUE(client().Bigint(sums).value().result().text().ends_with(",2"));

  const std::string two = "{text: '" + std::string(kMiB, '0') + "2'}";
  auto powers = Parse<v1::BigintRequest>("a " + two + " b " + two);
  powers.mutable_op()->resize(kRows, v1::BIGINT_OP_POW);
  EXPECT_TRUE(client().Bigint(powers).value().result().text().ends_with(",4"));
}

TEST_P(BigintService, SizesAGcdByItsShorterOperand) {
  auto request = Parse<v1::BigintRequest>("b {text: '12'} result_form: 3");
  request.mutable_op()->resize(100, v1::BIGINT_OP_GCD);
  SetBinary(mpz_class(1) << 8 * kMiB, *request.mutable_a());
  EXPECT_TRUE(client().Bigint(request).value().result().text().ends_with(",0x4"));
  const std::string huge = "0x1" + std::string(5000, '0');
  EXPECT_TRUE(Result("op: 8 a {text: '" + huge + "'} b {text: '-00'} result_form: 3") == huge);
}

TEST_P(BigintService, StopsAtTheStatedLimits) {
  const v1::Limits limits = client().GetInfo().value().limits();
  const auto gcd = [&](const std::string& b) {
    return Bigint("op: 8 a {text: '0x" + std::string(5000, 'f') + "'} b {text: '1," + b + "'}");
  };
  ASSERT_OK(gcd("0x" + std::string(9999, '0') + std::string(4096, 'f')).status());
  ExpectInvalid(gcd("0x1" + std::string(4096, '0')), "b[1]");
  ExpectInvalid(gcd(std::string(4933, '9')),
                "b[1]");  // only conversion shows that this is too long
  ExpectLimit(gcd(std::string(1'000'000, '9')).status(), "modular_bits", limits.modular_bits());

  const auto modexp = [&](const std::string& b, uint64_t bits) {
    return Bigint("op: 6 a {text: '3'} b {text: '" + b + "'} m {text: '0x1" +
                  std::string(bits / 4, '0') + "'}");
  };
  EXPECT_EQ(modexp("2", limits.power_bits() - 4).value().result().text(), "9");
  ExpectLimit(modexp("2", limits.power_bits()).status(), "power_bits", limits.power_bits());
  ExpectLimit(modexp("-2", limits.modular_bits()).status(), "modular_bits", limits.modular_bits());
  for (const std::string& b : {std::to_string(limits.operand_bits()), std::string(400, '9')}) {
    ExpectLimit(Bigint("op: 11 a {text: '-2'} b {text: '" + b + "'}").status(), "operand_bits",
                limits.operand_bits());
  }

  ExpectRefusal(Bigint("op: 11 a {text: '1,2'} b {text: '9999999999'}").status(),
                absl::StatusCode::kResourceExhausted, "result[1]");

  std::vector requests = {Parse<v1::BigintRequest>("op: 1 b {text: '1'}")};
  SetBinary(mpz_class(1) << limits.operand_bits(), *requests[0].mutable_a());
  ExpectLimit(Stream(requests).status(), "operand_bits", limits.operand_bits());

  requests = {Parse<v1::BigintRequest>("op: 3 result_form: 1")};
  SetBinary(mpz_class(1) << 2 * limits.decimal_digits(), *requests[0].mutable_a());
  *requests[0].mutable_b() = requests[0].a();
  ExpectLimit(Stream(requests).status(), "decimal_digits", limits.decimal_digits());

  // The sieve, which comes first, would be quick.
  auto primes = Parse<v1::BigintRequest>("a {text: '0x" + std::string(4096, 'b') + "'}");
  for (int row = 0; row < 2'000'000; ++row) primes.add_op(v1::BIGINT_OP_ISPRIME);
  ExpectLimit(client().Bigint(primes).status(), "work_seconds", limits.work_seconds());
}

TEST_P(BigintService, LongValuesTravelInParts) {
  gmp_randclass random(gmp_randinit_default);
  const uint64_t bits = client().GetInfo().value().limits().operand_bits() / (on_gpu() ? 8 : 1);
  const mpz_class a = -random.get_z_bits(bits);
  const mpz_class b = random.get_z_bits(bits - 100'000);
  std::vector requests = {Parse<v1::BigintRequest>("op: 2"),
                          Parse<v1::BigintRequest>("op: 4 result_form: 3"),
                          Parse<v1::BigintRequest>("op: 1 a {text: '1'} b {text: '1'}")};
  SetBinary(a, *requests[0].mutable_a());
  SetBinary(b, *requests[0].mutable_b());
  SetBinary(a, *requests[1].mutable_a());
  requests[1].mutable_b()->set_text("0x" + b.get_str(16));
  const std::vector<v1::BigintResponse> replies = Stream(requests).value();
  ASSERT_EQ(replies.size(), 3U);
  EXPECT_TRUE(OnlyValue(replies[0].result()) == a - b);
  EXPECT_TRUE(OnlyValue(replies[1].result()) == a / b);
  EXPECT_TRUE(OnlyValue(replies[1].remainder()) == a % b);
  EXPECT_EQ(replies[2].result().text(), "2");
}

TEST_P(BigintService, LongBatchesWaitForEachOthersMemory) {
  Restart({"--host-memory", "160MiB", "--device-memory", "256MiB"});
  const mpz_class ones = (mpz_class(1) << 40'000'000) - 1;
  auto request = Parse<v1::BigintRequest>("op: 1");
  SetBinary(ones, *request.mutable_a());
  SetBinary(ones, *request.mutable_b());
  const std::vector requests(8, request);
  std::vector<v1::BigintResponse> replies;
  ASSERT_OK(
      client::Client({server().address()}).BigintStream(Each(requests), [&](const auto& reply) {
        replies.push_back(reply);
        return absl::OkStatus();
      }));
  EXPECT_EQ(replies.size(), 8U);
  for (const v1::BigintResponse& reply : replies)
    EXPECT_TRUE(OnlyValue(reply.result()) == 2 * ones);

  Restart({"--host-memory", "64MiB"});
  request.set_op(0, v1::BIGINT_OP_MUL);
  ExpectRefusal(Stream({request}).status(), absl::StatusCode::kResourceExhausted, "host_memory");
}

TEST_P(BigintService, AnIdleServerIsNeverTooBusyForALongBatch) {
  Restart({"--host-memory", "64MiB", "--device-memory", "256MiB"});
  for (size_t mib = 1; mib <= (on_gpu() ? 12 : 8); ++mib) {
    auto request = Parse<v1::BigintRequest>("op: 2");
    request.mutable_a()->set_text("0x" + std::string(mib << 20, 'f'));
    SetBinary(mpz_class(1) << (mib * 8 * 1024 * 1024 - 1), *request.mutable_b());
    const absl::Status status = Stream({request}).status();
    EXPECT_TRUE(status.ok() || absl::IsResourceExhausted(status)) << mib << ": " << status;
  }
}

TEST_P(BigintService, MultipliesTheLargestOperandsWithDefaultBudgets) {
  const uint64_t bits = client().GetInfo().value().limits().operand_bits();
  const mpz_class power = mpz_class(1) << bits;
  std::vector requests = {Parse<v1::BigintRequest>("op: 3")};
  SetBinary(power - 1, *requests[0].mutable_a());
  SetBinary(power - 1, *requests[0].mutable_b());
  EXPECT_TRUE(OnlyValue(Stream(requests).value().at(0).result()) == ((power - 2) << bits) + 1);
}

TEST_P(BigintService, TheExampleFindsItsForgeries) {
  Process example({"verify-rsa", server().address(), "101"});
  EXPECT_EQ(example.Wait(), 0) << example.err();
  EXPECT_THAT(example.out(), HasSubstr("101 signatures, 2 forged"));
}

}  // namespace
}  // namespace warpcalc::testing
