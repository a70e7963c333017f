// The files that the command line reads.
#include <cmath>
#include <set>
#include <sstream>

#include "absl/strings/str_replace.h"
#include "client/cli/text/bigint/integers.h"
#include "client/cli/text/book/reader.h"
#include "client/cli/text/numbers.h"
#include "client/cli/text/numeral.h"
#include "client/cli/text/risk/positions.h"
#include "client/cli/text/risk/scenarios.h"
#include "client/cli/text/risk/shocks.h"
#include "client/cli/text/scan/npy.h"
#include "client/cli/text/scan/series.h"
#include "client/cli/text/simulation/contracts.h"
#include "client/cli/text/words.h"
#include "tests/fuzz/targets.h"

namespace warpcalc::fuzz {
namespace {

constexpr cli::Day kAsOf(std::chrono::year(2027) / 1 / 15);
constexpr cli::DigitLimits kDigits{1000, 1000};

// `read` goes through a whole sheet.
template <class Read>
auto OnSheet(const Read& read) {
  return [read](const std::string& bytes) {
    std::istringstream in(bytes);
    cli::Sheet sheet(in, "sample.csv", {}, [](const auto&) {});
    const absl::Status status = read(sheet);
    Expect(status.ok() || (absl::IsInvalidArgument(status) &&
                           std::string(status.message()).find("sample.csv") != std::string::npos),
           "an error names its file: " + status.ToString());
    return status.ok();
  };
}

template <class Reader, class... Arguments>
absl::Status ReadAll(Reader&& reader, Arguments&... arguments) {
  absl::StatusOr<bool> more = true;
  if (absl::Status status = reader.Start(); !status.ok()) return status;
  while (more.value_or(false)) more = reader.Next(arguments...);
  return more.status();
}

auto BookOf(const char* command, const char* model = "black-scholes") {
  return OnSheet([=](cli::Sheet& sheet) {
    return ReadAll(cli::BookReader(sheet, {.command = command,
                                           .model = model,
                                           .as_of = cli::Date{kAsOf, cli::TimeOfDay{36000}},
                                           .expiry_time = cli::TimeOfDay{57600},
                                           .time_zone = "America/New_York"}));
  });
}

auto Series(const cli::SeriesSettings& settings) {
  return OnSheet([=](cli::Sheet& sheet) {
    cli::Stretch stretch;
    return ReadAll(cli::SeriesReader(sheet, settings), stretch);
  });
}

absl::Status Curves(cli::Sheet& sheet) {
  const absl::StatusOr<cli::Curves> curves = cli::ReadCurves(sheet, "rate", false, kAsOf);
  for (const auto& [name, points] : curves.value_or(cli::Curves()).by_name) {
    double last = -1;
    for (const auto& [years, rate] : points)
      Expect(years > std::exchange(last, years) && std::fabs(rate) <= 10, "a curve is in order");
  }
  return curves.status();
}

absl::Status Positions(cli::Sheet& sheet) {
  return ReadAll(cli::PositionReader(sheet, {.command = "risk", .as_of = cli::Date{kAsOf}},
                                     "underlying", true));
}

absl::Status Contracts(cli::Sheet& sheet) {
  cli::ContractReader reader(sheet, {.command = "simulate", .as_of = cli::Date{kAsOf}});
  if (absl::Status status = reader.Start(); !status.ok()) return status;
  absl::StatusOr<bool> more;
  while ((more = reader.Next()).value_or(false)) {
    const cli::BookRow& row = reader.row();
    const double past = row.numbers[cli::PlaceOf("past_fixings")];
    Expect(past >= 0 && past <= UINT32_MAX, "the past fixings fit their column");
    Expect(cli::IsAmong(reader.product(), cli::kProducts), "a row has a product");
    if (!row.fault.empty()) continue;
    Expect(row.date_list.empty() || row.date_count == 0U, "dates are a count or a list");
    for (const char* name : {"strike", "barrier", "rebate", "cash", "running_average"})
      Expect(!std::isnan(row.numbers[cli::PlaceOf(name)]), "a blank has a default or is a fault");
  }
  return more.status();
}

absl::Status Scenarios(cli::Sheet& sheet) {
  const absl::StatusOr<cli::ScenarioTable> table = cli::ReadScenarios(sheet, {});
  if (!table.ok()) return table.status();
  const auto check = [](const client::Shock& shock) {
    for (const double number : {shock.spot_return, shock.vol_shift, shock.rate_shift, shock.days})
      Expect(std::isfinite(number) && shock.days >= 0, "the server would take the shock");
  };
  const auto& [list, by_underlying] = table->scenarios;
  for (const client::Scenario& scenario : list) {
    Expect(!scenario.name.empty() && scenario.weight >= 0, "a scenario has a name and a weight");
    check(scenario.shock);
  }
  Expect(by_underlying.size() == table->underlyings.size(), "each underlying has a name");
  for (const std::vector<client::OwnShock>& shocks : by_underlying) {
    std::set<uint32_t> seen;
    for (const auto& [scenario, shock] : shocks) {
      Expect(scenario < list.size() && seen.insert(scenario).second,
             "a shock has a scenario of its own");
      check(shock);
    }
  }
  return absl::OkStatus();
}

bool Shocks(const std::string& list) {
  const auto shocks =
      cli::ParseShocks("--spot-shocks", list, cli::kSpotReturns, [](const auto&) {});
  if (!shocks.ok()) return false;
  const bool has_percent = cli::Simplified(list).find('%') != std::string::npos;
  for (const double shock : *shocks)
    Expect(std::isfinite(shock) && (shock >= -1 || has_percent), "-10 is never taken as it is");
  return true;
}

absl::Status OneInteger(cli::Sheet& sheet) {
  const absl::StatusOr<std::string> integer = cli::ReadOneInteger(sheet, kDigits);
  Expect(!integer.ok() || cli::IsPlainInteger(*integer), "an integer comes out plain");
  return integer.status();
}

bool Text(const std::string& bytes) {
  std::istringstream in(bytes);
  cli::Decoder decoder(in, "", [](const auto&) {});
  std::string text;
  absl::StatusOr<bool> more = true;
  while (more.value_or(false)) more = decoder.Append(text);
  Expect(text.find('\0') == std::string::npos, "text has no zero bytes");
  std::istringstream again(text);
  std::string same;
  cli::Decoder strict(again, "utf-8", [](const auto&) {});
  absl::StatusOr<bool> valid = true;
  while (valid.value_or(false)) valid = strict.Append(same);
  Expect(valid.status().message().find("not valid") == std::string::npos, "text is UTF-8");
  return more.ok();
}

bool Npy(const std::string& bytes) {
  std::istringstream in(bytes);
  const absl::StatusOr<cli::NpyHeader> header = cli::ReadNpyHeader(in);
  if (!header.ok()) return false;
  std::istringstream again(cli::FormatNpyHeader(*header->type, header->shape));
  Expect(cli::ReadNpyHeader(again).value().shape == header->shape, "a header reads back");
  std::string items(4 * header->stored_bytes, '\xFF');
  header->Unpack(items);
  Expect(items.size() == 4 * header->type->bytes, "items widen to the scan's type");
  Expect(header->items == 0 || header->PlaceOf(header->items - 1) == header->items - 1,
         "the last item is last in either order");
  return true;
}

bool Cell(const std::string& text) {
  const std::optional<double> plain = cli::ParseNumber<double>(text);
  const std::optional<cli::Numeral> numeral = cli::ParseNumeral(text, '.');
  Expect(!plain || !numeral || cli::ParseNumber<double>(numeral->Plain()) == plain,
         "a plain number keeps its value");
  bool read = cli::ParseCount(text) || numeral || cli::ParseSymbol(text);
  const std::string shown = cli::Printable(text);
  Expect(shown.find('\x1B') == std::string::npos && cli::Printable(shown) == shown,
         "what is shown has no control characters");
  if (const auto other = cli::ParseNumeral(text, ','))
    read |= other->Whole() || other->HidesDigits() || !other->Plain().empty();
  for (const int order : {0, 1, 2, 3})
    read |= cli::ParseDate(text, static_cast<cli::DateOrder>(order)).has_value();
  return read;
}

}  // namespace

std::vector<Target> FileTargets() {
  const cli::ScanType* const narrow = &cli::ScanType::All().front();
  const cli::ScanType* const wide = &cli::ScanType::All().back();
  const std::string array = cli::FormatNpyHeader(*wide, std::vector<uint64_t>{2, 3});
  return {
      {"book",
       BookOf("price"),
       {"style,type,spot,strike,rate,volatility,expiry_years,dividends\namerican,put,100,\"1,095."
        "5\",5%,0.2,1,0.5:1;2027-03-01:2\n",
        "style,cp_flag,S,strike_price,r,IV,DTE,date,dividends\nE,CE,100,95,0,0.2,0,20270115,"
        "6.5h:1;2027-01-16 09:30 -05:00:2\n",
        "\xEF\xBB\xBFsep=;\r\nA title\r\nStyle;C/P;S;K;r;IV "
        "(%);Expiration\r\nE;C;1.234,5;95;0,05;20;19.03.2027\r\n"}},
      {"heston_book",
       BookOf("price", "heston"),
       {"style,type,S,K,r,T,v0,kappa,Long-Run Variance,Vol of Vol,variance_correlation\n"
        "E,C,100,95,5%,1,0.04,1.5,0.06,0.7,-0.6\n"}},
      {"quotes",
       BookOf("implied-vol"),
       {"style\ttype\tspot\tstrike\trate\tBid\tAsk\tDTE\nA\tP\t$100\t95\t0.05\t1.5\t1.75\t30\n",
        "CALLS,,PUTS\nstyle,S,r,exdate,LTP,Strike,LTP\nE,100,0,2027-01-15 4:00 PM ET,1,95,2\n",
        "style,S,r,Call Bid,Call Ask,K,Put Bid,Put Ask,Expiry\nE,100,0,6,7,95,1,2,1802995200\n",
        "style,S,r,symbol,Last,quote_date\nA,100,0,ACME  270219C00100000,3,2027-01-15T15:00Z\n"
        "A,100,0,XYZ-19FEB27-100-P,3,2027-01-18\n"}},
      {"curves",
       OnSheet(&Curves),
       {"years,rate\n0.5,0.04\n1,4.5%\n",
        "curve;date;Rate (%)\nUSD;19.03.2027;4,5\nEUR;19.03.2027;2\nUSD;17.12.2027;4\n"}},
      {"positions",
       OnSheet(&Positions),
       {"underlying,type,style,qty,multiplier,spot,strike,rate,IV,T,Side\nA,stock,,(5),,10,,,,,"
        "Short\n"
        "A,put,E,2,100,10,9,0,0.2,1,Long\n",
        "Symbol;Type;Style;Position;Underlying;r;Vol\nACME;Equity;;1.000,5;99,5;;\n"
        "O:ACME270219C00100000;C;A;-1;99,5;0,05;20%\n"}},
      {"contracts",
       OnSheet(&Contracts),
       {"product,style,type,S,K,r,vol,T,dates,barrier_kind,barrier,rebate,past_fixings,running_"
        "average\n"
        "barrier,,call,100,95,0,0.2,1,12,Down-and-Out,90,1,,\n"
        "asian_geometric,E,put,100,95,0,0.2,1,30d;0.5;2027-12-17,,,,3,99\n"
        "lookback_floating,,put,100,,0,0.2,1,,,,,,\n",
        "product;style;type;S;K;r;q;vol (%);T;dates;weights;correlation\n"
        "spread;B;C;\"100,5;90\";-1;0,05;\"0;1%\";\"20;30\";1;0,5;\"1;-2\";0,3\n"}},
      {"scenarios",
       OnSheet(&Scenarios),
       {"scenario,underlying,spot_return,vol_shift,rate_shift,days,weight\na,,-0.1,5%,0.01,1,0.35\n"
        "a,ACME,1.5,,,,\nb,ACME,0,NA,,30,1\n",
        "Stress\nDate;Ticker;Return (%);Why\n19.10.1987;IDX;-20,5;Monday\n"}},
      {"shocks", Shocks, {"-0.1,0,1e-1", "-150%, +10 %", "-0,1;0;0,25"}},
      {"list",
       Series({.type = wide, .refuse_rounding = true}),
       {"1\n-2.5e3\n(4)\n", std::string("\xFF\xFE"
                                        "1\0\n\0"
                                        "2\0",
                                        8)}},
      {"series",
       Series({.type = narrow, .items = "x", .keys = "k"}),
       {"k,x\n\"a\nb\",1\nc,=\"007\"\n", "k,x\na,$1\nb,NA\na,\nb,2 USD\n"}},
      {"operations",
       OnSheet([](cli::Sheet& sheet) { return ReadAll(cli::OperationReader(sheet, kDigits)); }),
       {"op,a,b,m\nmodexp,-0x1F,1 000 000,7\n"}},
      {"integer", OnSheet(&OneInteger), {"-123456789012345678901234567890\n"}},
      {"npy", Npy, {array, absl::StrReplaceAll(array, {{"False", "True "}, {"<f8", ">f2"}})}},
      {"text",
       Text,
       {"k,v\ncaf\xC3\xA9,\xF0\x9F\x98\x80\n", "k,v\ncaf\xE9,1 \x80\n", "[QUOTE_DATE]\n",
        std::string("\xFF\xFE\0\0k\0\0\0\n\0\0\0", 12)}},
      {"cell",
       Cell,
       {"-1,234.5%", "1.234,5 EUR", "2.5e9", "Fri, March 19, 2027", "3/19/27 16:00", "46465.5",
        "1802995200000", "ACME270219C00100000", "XYZ-19FEB27-100-C"}}};
}

}  // namespace warpcalc::fuzz
