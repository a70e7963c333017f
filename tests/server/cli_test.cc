#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/reference/pi.h"
#include "tests/server/server_test.h"

namespace warpcalc::testing {
namespace {

using ::testing::HasSubstr;

constexpr const char* kHeader =
    "style,type,spot,strike,rate,dividend_yield,volatility,expiry_years";

class Cli : public ServerTest {
 protected:
  void ExpectBadInput(const std::vector<std::string>& words, const std::string& input,
                      const std::string& message) {
    const Finished run = Warpcalc(words, input);
    EXPECT_EQ(run.status, 2) << message;
    EXPECT_THAT(run.err, HasSubstr(message));
  }
};
INSTANTIATE_ON_DEVICES(Cli, "cpu", "cuda");

TEST_P(Cli, PriceRepeatsTheInputAndMarksBadRows) {
  const Finished run = Warpcalc(
      {"price", "-", "--steps", "50"},
      "\xEF\xBB\xBFnote,Type,style,spot,strike,rate,Dividend Yield,volatility,expiry_years\r\n"
      "\"a, \"\"b\"\"\nc\",PUT, american,50,100,0.05,0,0.2,1\r\n"
      "\r\n"
      "d,put,bermudan,50,100,0.05,0,0.2,1\n"
      "e,put,european,50,100,5%,0,0.2,1\n"
      "f,call,european,50,100,0.05,0,20,1");
  EXPECT_EQ(run.status, 3);
  EXPECT_EQ(run.out,
            "note,Type,style,spot,strike,rate,Dividend Yield,volatility,expiry_years,price,status\n"
            "\"a, \"\"b\"\"\nc\",PUT, american,50,100,0.05,0,0.2,1,50,ok\n"
            "d,put,bermudan,50,100,0.05,0,0.2,1,,style must be american or european\n"
            "e,put,european,50,100,5%,0,0.2,1,,rate is not a plain number\n"
            "f,call,european,50,100,0.05,0,20,1,,volatility is above 10; is it in percent? (0.2 is "
            "20%)\n");
  EXPECT_THAT(run.err, HasSubstr("4 options on " + device()));
}

TEST_P(Cli, PriceKeepsRowsInOrderOverManyMessages) {
  std::string input = kHeader + std::string("\n");
  std::string expected = kHeader + std::string(",price,status\n");
  for (int spot = 1; spot <= 100'000; ++spot) {
    const std::string row = "european,call," + std::to_string(spot) + ",1,0,0,0.2,0";
    input += row + "\n";
    expected += row + "," + std::to_string(spot - 1) + ",ok\n";
  }
  const Finished run = Warpcalc({"price", "-"}, input);
  EXPECT_EQ(run.status, 0);
  EXPECT_TRUE(run.out == expected);
}

TEST_P(Cli, PriceGivesGreeksAndReadsDividends) {
  const Finished run = Warpcalc(
      {"price", "-", "--greeks"},
      kHeader + std::string(",dividends\n") +
          "american,put,50,100,0.05,0,0.2,1,\n"
          "american,call,2900,2800,0,0,0.2,0.07671232876712329, 0.07397260273972603 : 40;\n"
          "american,put,50,100,0.05,0,0.2,1,0.5=1\n");
  EXPECT_THAT(run.out, HasSubstr("dividends,price,delta,gamma,theta,vega,rho,status\n"));
  EXPECT_THAT(run.out, HasSubstr("1,,50,-1,0,0,0,0,ok\n"));
  EXPECT_THAT(run.out, HasSubstr("40;,124.30"));
  EXPECT_THAT(run.out, HasSubstr("0.5=1,,,,,,,dividends must be time:amount"));
}

TEST_P(Cli, ImpliedVolReadsPrices) {
  const Finished run = Warpcalc({"implied-vol", "-"},
                                "style,type,spot,strike,rate,dividend_yield,price,expiry_years\n"
                                "european,call,100,100,0.05,0,10.4505836,1\n"
                                "american,put,70,100,0.05,0,30,1\n");
  EXPECT_EQ(run.status, 3);
  EXPECT_THAT(
      run.out,
      ::testing::MatchesRegex(
          ".*,implied_volatility,status\n.*,1,0.2000000[0-9]*,ok\n.*,1,,not identifiable\n"));
}

TEST_P(Cli, BadInputSaysWhere) {
  const std::string header = kHeader + std::string("\n");
  ExpectBadInput({"price", "missing.csv"}, "", "missing.csv: No such file");
  ExpectBadInput({"price", "-"}, "style,type\n", "no column spot");
  ExpectBadInput({"price", "-"}, "spot," + header, "two columns named spot");
  ExpectBadInput({"price", "-"}, header + "american,put,1,000,100,0,0,0.2,1\n",
                 "line 2: the row has 9 cells");
  ExpectBadInput({"price", "-"}, header + "\"american,put\n", "inside a quoted cell");
  ExpectBadInput({"price", "-", "--steps", "0"}, header + "american,put,1,1,0,0,0.2,1\n",
                 "steps: got 0");
  ExpectBadInput({"pi", "--samples", "1.5"}, "", "--samples: got 1.5");
  ExpectBadInput({"scan", "-", "--dtype", "i32"}, "1\n2.5\n", "line 2: got \"2.5\"");
  ExpectBadInput({"scan", "-", "--dtype", "u32"}, "4294967295\n1\n", "index 1");
  ExpectBadInput({"scan", "-", "--op", "mean"}, "", "expected sum|min|max|");
  ExpectBadInput({"bigint", "--file", "-"}, "op,a,b\nadd,\"12\"34,1\n", "line 2: a cell goes on");
  ExpectBadInput({"bigint", "add", "1,2", "3"}, "", "not a decimal");
  ExpectBadInput({"bigint", "modexp", "1", "2"}, "", "takes A B M");
  ExpectBadInput({}, "", "subcommand");
}

TEST_P(Cli, PiPrintsJson) {
  const auto json =
      nlohmann::json::parse(Warpcalc({"pi", "--samples", "1.5e3", "--seed", "18446744073709551615",
                                      "--first-sample", "010", "--json"})
                                .out);
  EXPECT_EQ(json["hits"], reference::CountHits(UINT64_MAX, 10, 1500));
  EXPECT_EQ(json["seed"], UINT64_MAX);
  EXPECT_EQ(json["samples"], 1500);
  EXPECT_TRUE(json["low"] < json["estimate"] && json["estimate"] < json["high"]);
}

TEST_P(Cli, PiRunsToATargetAndSaysWhyItStopped) {
  const std::vector<std::string> words = {"pi",   "--method", "sobol", "--target-error",
                                          "1e-5", "--seed",   "7",     "--json"};
  const auto result = nlohmann::json::parse(Warpcalc(words).out);
  EXPECT_EQ(result["stop"], "target_error");
  EXPECT_LE(result["high"].get<double>() - result["low"].get<double>(), 2e-5);
  EXPECT_EQ(nlohmann::json::parse(Warpcalc(words).out), result);
  EXPECT_THAT(Warpcalc({"pi", "--target-error", "1e-9", "--samples", "100"}).out,
              HasSubstr("stop      samples"));
  EXPECT_THAT(Warpcalc({"pi", "--target-error", "1e-9"}).err, HasSubstr("about 1e+19 samples"));
  ExpectBadInput({"pi", "--target-error", "0"}, "", "above 0");
  ExpectBadInput({"pi", "--target-error", "nan"}, "", "above 0");
  ExpectBadInput({"pi", "--samples", "0"}, "", "at least 1");
}

TEST_P(Cli, ScanPrintsTheShortestExactDigits) {
  EXPECT_EQ(Warpcalc({"scan", "-"}, "0.1\n0.2\n\n1e8\n").out,
            "0.1\n0.30000000000000004\n100000000.3\n");
  EXPECT_EQ(
      Warpcalc({"scan", "-", "--dtype", "f32", "--op", "max", "--exclusive"}, "0.1\nnan\n3").out,
      "-inf\n0.1\nnan\n");
  EXPECT_EQ(Warpcalc({"scan", "-", "--dtype", "u64", "--wrap"}, "18446744073709551615\n+2\n").out,
            "18446744073709551615\n1\n");
  EXPECT_EQ(Warpcalc({"scan", "-"}, "").status, 0);
}

TEST_P(Cli, BigintTakesSignedArgumentsAndFiles) {
  EXPECT_EQ(Warpcalc({"bigint", "mul", "-0x10", "-18446744073709551616"}).out,
            "295147905179352825856\n");
  EXPECT_EQ(Warpcalc({"bigint", "modexp", "-2", "3", "7"}).out, "6\n");
  const Finished run =
      Warpcalc({"bigint", "--file", "-"},
               "op,a,b,m\nsub,1,2\nadd,\"1,000\",1,\nxor,1,1,\nMODEXP,2,10,1001\n");
  EXPECT_EQ(run.status, 3);
  EXPECT_THAT(run.out,
              ::testing::MatchesRegex("op,a,b,m,result,remainder,status\nsub,1,2,,-1,,ok\n"
                                      "add,\"1,000\",1,,,,an operand .*\nxor,1,1,,,,\"op must .*\n"
                                      "MODEXP,2,10,1001,23,,ok\n"));
}

TEST_P(Cli, BigintHasEveryOperation) {
  EXPECT_EQ(Warpcalc({"bigint", "divmod", "-7", "2"}).out, "-3\n-1\n");
  EXPECT_EQ(Warpcalc({"bigint", "divmod", "-7", "2", "--floor"}).out, "-4\n1\n");
  EXPECT_EQ(Warpcalc({"bigint", "modinv", "3", "10"}).out, "7\n");
  EXPECT_EQ(Warpcalc({"bigint", "isprime", "97"}).out, "1\n");
  EXPECT_EQ(Warpcalc({"bigint", "gcd", "@-", "96", "--hex"}, " 80\n\n").out, "0x10\n");
  EXPECT_EQ(Warpcalc({"bigint", "product", "2", "-3", "4", "--modulus", "7"}).out, "4\n");
  EXPECT_EQ(
      Warpcalc({"bigint", "--file", "-"}, "op,a,b,m\ndivmod,7,2\nmodmul,7,2,5\ndivmod,1,0\n").out,
      "op,a,b,m,result,remainder,status\ndivmod,7,2,,3,1,ok\nmodmul,7,2,5,4,,ok\n"
      "divmod,1,0,,,,division by zero\n");
  std::string column = "a\n";
  for (int i = 1; i <= 100'000; ++i) column += std::to_string(i) + '\n';
  EXPECT_EQ(Warpcalc({"bigint", "sum", "--file", "-"}, column).out, "5000050000\n");
  EXPECT_EQ(Warpcalc({"bigint", "product", "--file", "-", "--modulus", "100003"}, column).out,
            "50001\n");
  ExpectBadInput({"bigint", "sum", "--file", "-"}, "a\n1\n1.5\n", "line 3");
  ExpectBadInput({"bigint", "product", "--file", "-"}, "a\n2\n\"\"\n", "line 3");
  ExpectBadInput({"bigint", "add", "@-", "1"}, "1\n2\n", "one number");
  ExpectBadInput({"bigint", "product", "2", "--modulus", ""}, "", "m[0]");
  ExpectBadInput({"bigint", "sum", "[1,2]"}, "", "not an integer");
  ExpectBadInput({"bigint", "modinv", "2", "4"}, "", "no inverse");
}

TEST_P(Cli, InfoGivesTheLimits) {
  EXPECT_THAT(Warpcalc({"info"}).out, HasSubstr("message_bytes    64 MiB"));
  const auto json = nlohmann::json::parse(Warpcalc({"info", "--json"}).out);
  EXPECT_EQ(json["device"], device());
  EXPECT_EQ(json["limits"]["tree_steps"], 65536);
}

TEST_P(Cli, AFailureLeavesAnEarlierOutputFileAlone) {
  const TemporaryFolder folder;
  EXPECT_EQ(Warpcalc({"scan", "-", "-o", folder.Path("sums")}, "1\n2\n").out, "");
  EXPECT_EQ(Warpcalc({"scan", "-", "-o", folder.Path("sums")}, "5\nx\n").status, 2);
  EXPECT_EQ(folder.Read("sums"), "1\n3\n");
  EXPECT_EQ(Warpcalc({"scan", "-", "-o", "/dev/full"}, "1\n").status, 1);
}

TEST(CliAlone, NamesAServerThatItCannotReach) {
  RunningServer gone({"--device", "cpu"});
  gone.process().Terminate();
  Process cli({"warpcalc", "--server", gone.address(), "info"});
  EXPECT_EQ(cli.Wait(), 1);
  EXPECT_THAT(cli.err(), HasSubstr("cannot reach " + gone.address()));
}

}  // namespace
}  // namespace warpcalc::testing
