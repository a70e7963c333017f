// Users may keep resume tokens, so those here must always be taken. All came from release 0.1.0.
#include "absl/strings/escaping.h"
#include "gpu/scan/job.h"
#include "tests/workloads/scan/scan_cases.h"

namespace warpcalc::testing {
namespace {

TEST_P(ScanTest, ResumesFromAVersionOneToken) {
  const Settings settings{.type = kI32, .exclusive = true, .row_length = 4};
  std::string token;
  ASSERT_TRUE(absl::Base64Unescape(
      "AQAAAQAAAAAEAAAAAAAAAAAAAAAAAAAABgAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAG"
      "AAAAAAAAAAAAAAAAAAAAAAAAAAABAAAAAgAAAAMAAAAAAAAABQAAABEAAAAAAAAA3YDRfcQkvA4=",
      &token));
  scan::Scanner scanner(settings);
  scanner.Resume(FromToken(settings, AsBytes(token)).value());  // after 1, 2, 3, 4, 5, 6
  const std::vector<int32_t> items = {7, 8, 9};
  std::vector<int32_t> results(items.size());
  scanner.Begin({.items = std::as_bytes(std::span(items)),
                 .results = std::as_writable_bytes(std::span(results))});
  Run({&scanner});
  EXPECT_EQ(results, (std::vector{11, 18, 0}));

  EXPECT_FALSE(scan::FromToken({.type = kI32, .row_length = 4}, AsBytes(token)).ok());
  for (size_t i = 0; i < token.size(); ++i) {
    std::string damaged = token;
    damaged[i] ^= 1;
    EXPECT_FALSE(FromToken(settings, AsBytes(damaged)).ok() ||
                 FromToken(settings, AsBytes(token).first(i)).ok());
  }
}

struct KeptToken {
  struct Part {
    const char* base64;
    int repeats = 1;
  };

  Settings settings;
  ptrdiff_t position;
  std::vector<Part> parts;

  std::string Bytes() const {
    std::string token;
    for (const Part& part : parts) {
      std::string bytes;
      EXPECT_TRUE(absl::Base64Unescape(part.base64, &bytes));
      for (int i = 0; i < part.repeats; ++i) token += bytes;
    }
    return token;
  }
};

// The items of the scans that gave the tokens below, from the `first`-th to before the `end`-th.
ScanCase Alternating(const Settings& settings, ptrdiff_t first, ptrdiff_t end) {
  ScanCase test{settings};
  for (ptrdiff_t i = first; i < end; ++i) {
    test.items.push_back(i % 2 == 0 ? 1.25 : 0.8125);
    if (settings.op == Operator::kLinear)
      test.coefficients.push_back(1 - (i % 2 == 0 ? 0x1p-9 : 0x1p-12));
  }
  return test;
}

TEST_P(ScanTest, GoesOnFromVersionOneTokensOfFloats) {
  const std::vector<KeptToken> kept = {
      {{.op = Operator::kSum, .type = kF64},
       4101,
       {{"AQAFAAAAAAAAAAAAAAAAAAAAAAAAAAAABRAAAAAAAAAAAAAAAICwQAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAgAAAA"
         "AAAAAAAAAAAAAAAAPQ/AAAAAAAA6j8AAAAAAAD0PwAAAAAAAOo/AAAAAAAA9D8l3FsuIVwnmQ=="}}},
      {{.op = Operator::kSum, .type = kF32, .exclusive = true},
       8197,
       {{"AQAEAQAAAAAAAAAAAAAAAAAAAAAAAAAABSAAAAAAAAAAAAAAmH/AQAAAAAAAAAAAAAAAAAAAAAAAAKA/"
         "AAAAAAAAAAAAAAAAAAAAUD8AAKA/AABQPwAAoD8AAFA/S6HAxq2f1jE="}}},
      {{.op = Operator::kSum, .type = kF32, .widen = true, .initial = Initial(3.0)},
       4099,
       {{"AQAEAAAAAQEAAAAAAAAAAAAAAAAAAAhAAxAAAAAAAAAAAAAAAIOwQAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAgAAAA"
         "AAAAAAAAAAAAAAAAPQ/AAAAAAAA6j8AAAAAAAD0Pzv3oTr1+Egd"}}},
      {{.op = Operator::kProduct, .type = kF64},
       4099,
       {{"AQMFAAAAAAAAAAAAAAAAAAAAAAAAAAAAAxAAAAAAAAA3sw+"
         "UkwnMQgAAAAAAAAAAAAAAAAAAAAAAAAAAAADwPwAAAAAAAAAAAAAAAAAAAPQ/"
         "AAAAAAAA6j8AAAAAAAD0P9RYt+pA1gK8"}}},
      {{.op = Operator::kLogSumExp, .type = kF32},
       8195,
       {{"AQcEAAAAAAAAAAAAAAAAAAAAAAAAAAAAAyAAAAAAAAAAAAAAAAD0P4J+m4yTU7pAAAAAAAAAAAAAAID/"
         "AAAAAAAAAAAAAAAAAAAAoD8AAFA/AACgPzqN/QwOEpyY"}}},
      {{.op = Operator::kMax, .type = kF64, .exclusive = true},
       4097,
       {{"AQIFAQAAAAAAAAAAAAAAAAAAAAAAAAAAARAAAAAAAAAAAAAAAAD0PwAAAAAAAAAAAAAAAAAAAAAAAAAAAAD0PwAAA"
         "AAAAAAAAAAAAAAAAOo/uFSp11Oaa/U="}}},
      {{.op = Operator::kLinear, .type = kF64, .exclusive = true},
       2051,
       {{"AQgFAQAAAAAAAAAAAAAAAAAAAAAAAAAAAwgAAAAAAADngrzOa++"
         "6PwAAAAAAAAAAAWBrhQc7ikAAAAAAAAD0PwAAAAAA8O8/AAAAAAAAAOo/AAAAAAD+7z8AAAAAAAD0PwAAAAAA8O8/"
         "AAAAAAAA6j8AAAAAAP7vP/Cmu/JduKkQ"}}},
      {{.op = Operator::kLinear, .type = kF32, .widen = true},
       2051,
       {{"AQgEAAAAAQAAAAAAAAAAAAAAAAAAAAAAAwgAAAAAAAACmP/XvO26PwAAAAAAAAAAlAnz1OM/"
         "ikAAAAAAAAAAgAAAAAAAAPA/AAAAAAAAAPQ/AAAAAADw7z8AAAAAAADqPwAAAAAA/u8/"
         "AAAAAAAA9D8AAAAAAPDvP3q7NESUdO/3"}}},
      {{.op = Operator::kLinear, .type = kF32, .exclusive = true, .row_length = 4099},
       4101,
       {{"AQgEAQAAAAADEAAAAAAAAAAAAAAAAAAABRAAAAAAAADkbNXCo6qGPwAAAAAAAAAAotWmXBH+jEAAAKA/AIB/"
         "PwAAAAAAAAAAAAAAUD8A8H8/AACgPwCAfz8AAFA/APB/PwAAAIAAAIA/"
         "AABQPwDwfz8IAAAAAAAAAGCkRalnKd32"}}},
      {{.op = Operator::kLinear, .type = kF32},
       6144,
       {{"AQgEAAAAAAAAAAAAAAAAAAAAAAAAAAAAABgAAAAAAABdQJkYOamGPwAAAAAAAAAAbAuRe8ECjUAAAACAAACAPwAAA"
         "AAAAAAAAAAAoD8AgH8="},
        {"PwAAUD8A8H8/AACgPwCAfw==", 1023},
        {"PwAAUD8A8H8/wa1PlbPS8vg="}}},
      {{.op = Operator::kLinear, .type = kF32, .row_length = 2100, .initial = Initial(3.0F)},
       6181,
       {{"AQgEAAAAAAE0CAAAAAAAAAAAQEAAAAAAJRgAAAAAAAAaRDSFZ4O8PwAAAAAAAAAAC/i/"
         "xRMUikAAAACAAACAPwAAAAAAAAAAAAAAoD8AgH8="},
        {"PwAAUD8A8H8/AACgPwCAfw==", 1042},
        {"PwAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAABAAAAAAA="},
        {"AAAAAAAAAAAAAAAAAAAAAA==", 31},
        {"AOHelFriBx7U"}}},
      {{.op = Operator::kLinear, .type = kF32, .exclusive = true, .row_length = 2050},
       6181,
       {{"AQgEAQAAAAACCAAAAAAAAAAAAAAAAAAAJRgAAAAAAABuSoEtmv66PwAAAAAAAAAAm5FaLUo5ikAAAKA/AIB/"
         "PwAAAAAAAAAAAAAAUD8A8H8/AACgPwCAfz8AAFA/APB/PwAAoD8AgH8/AAAAgAAAgA=="},
        {"PwAAoD8AgH8/AABQPwDwfw==", 1024},
        {"PwAAoD8AgH8/AAAAgAAAgA=="},
        {"PwAAoD8AgH8/AABQPwDwfw==", 15},
        {"PxAAAAAAAAAAAAAAAAAAAA=="},
        {"AAAAAAAAAAAAAAAAAAAAAA==", 31},
        {"AEAAAAAAAAAAAAAAAAAAAADjGiQkey5F3w=="}}},
  };
  for (const KeptToken& token : kept) {
    const ptrdiff_t end = token.position + 9000;
    Scanned expected = reference::PlainScan(Alternating(token.settings, 0, end));
    expected.results.erase(expected.results.begin(), expected.results.begin() + token.position);
    const ScanCase rest = Alternating(token.settings, token.position, end);
    const Scanned whole = Scan(rest, kWhole, token.Bytes());
    ExpectNear(rest, whole, expected);
    EXPECT_TRUE(AreSame(Scan(rest, 1001, token.Bytes()).results, whole.results)) << Describe(rest);
  }
}

}  // namespace
}  // namespace warpcalc::testing
