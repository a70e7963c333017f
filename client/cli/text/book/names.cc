#include "client/cli/text/book/names.h"

#include <algorithm>
#include <string>

#include "client/cli/text/words.h"

namespace warpcalc::cli {
namespace {

const std::vector<Field>& AllFields() {
  static const std::vector<Field> fields = {
      {"style", "exercisestyle optionstyle exercisetype", "exercise"},
      {"type", "optiontype callput putcall cp pc cpflag callorput optiontyp", "right kind side"},
      {"spot",
       "s s0 spotprice underlyingprice underlyingvalue underlyinglast underlyinglastprice "
       "stockprice",
       "underlying stock"},
      {"strike", "k strikeprice exerciseprice strikepr", "x"},
      {"rate", "r rf riskfree riskfreerate riskfreeinterestrate interestrate", "interest"},
      {"dividend_yield",
       "q divyield divyld dvdyld dividendyld forwarddividendyield forwardannualdividendyield",
       "yield"},
      {.name = "borrow", .only_if_mapped = true},
      {.name = "dividends", .aliases = "cashdividends dividendschedule", .lenient = true},
      {"rate_curve", "", "curve"},
      {"dividend_yield_curve", "", "curve"},
      {"expiry_years",
       "t years yearstoexpiry yearstoexpiration yearstomaturity maturityyears tyears "
       "timetoexpiryyears timetomaturityyears"},
      {"expiry_days",
       "dte daystoexpiry daystoexpiration daystomaturity daystoexp maturitydays tdays "
       "timetoexpirydays timetomaturitydays",
       "days"},
      {"expiry",
       "expiration expirydate expirationdate expdate expiredate expirydt exp expires maturity "
       "maturitydate timetoexpiry timetoexpiration timetomaturity tte ttm",
       "tenor exdate"},
      {"expiry_timestamp", "", "expirationtimestamp expirydatetime expirationdatetime expireunix"},
      {"as_of", "quotedatetime quotetimestamp quoteunixtime asofdatetime asoftimestamp",
       "asofdate quotedate valuationdate pricingdate snapshotdate datadate"},
      {"option_symbol",
       "symbol contractsymbol occsymbol contract contractname instrument instrumentname "
       "optionticker ticker"},
      {"volatility",
       "vol iv sigma σ impliedvolatility impliedvol implvolatility implvol ivol markiv"},
      {"price", "optionprice marketprice premium mid midprice mark markprice"},
      {"bid", "bidprice bestbid bestbidprice"},
      {"ask", "askprice offer bestask bestoffer bestaskprice"},
      {"last", "lastprice lastsale ltp lasttradeprice lasttradedprice", "close settle settlement"}};
  return fields;
}

// Looked for in a name's words, each of which has a space on either side.
constexpr std::string_view kCarryParts[] = {
    "div",       "dvd",       " dps ",  " exdate ",   " ex date ", "distribution", "yield",
    "yld",       "foreign",   "borrow", "loan",       "lending",   " htb",         "carry ",
    "carryrate", "carrycost", " repo ", " reporate ", "feerate",   " fee rate ",   "rebate"};
// A word with one of these has "div" in it by chance, as "bidiv" does.
constexpr std::string_view kHarmlessParts[] = {"idiv", "indiv", "divis", "diver", "dives"};

bool HasAny(std::string_view text, std::span<const std::string_view> parts) {
  return std::ranges::any_of(parts, [&](auto part) { return text.find(part) != text.npos; });
}

std::optional<bool> Choose(std::string_view text, std::string_view yes, std::string_view no) {
  const std::string key = Key(text);
  if (IsAmong(key, yes)) return true;
  return IsAmong(key, no) ? std::optional(false) : std::nullopt;
}

}  // namespace

std::vector<Field> BookFields(bool quoted) {
  std::vector<Field> fields = AllFields();
  std::erase_if(fields, [&](const Field& field) {
    return IsAmong(field.name, quoted ? "volatility" : "price bid ask last");
  });
  return fields;
}

const Field& BookField(std::string_view name) {
  return *std::ranges::find(AllFields(), name, &Field::name);
}

const Field& BareDateField() {
  static const Field field = {
      "bare_date",
      "date day dt time ts datetime timestamp tradedate tradingdate tradingday traddt businessdate "
      "bizdt valuedate valdate pricedate closedate eoddate reportdate obsdate observationdate "
      "quotetime quotereadtime asoftime snapshot snapshottime localtimestamp"};
  return field;
}

bool SuggestsCarry(std::string_view name) {
  std::string words = " ";
  for (const std::string& word : Words(name)) {
    if (!HasAny(word, kHarmlessParts)) words += word + ' ';
  }
  return HasAny(words, kCarryParts);
}

std::optional<bool> IsAmerican(std::string_view text) {
  return Choose(text, "american a am amer", "european e eu eur euro");
}

std::optional<bool> IsCall(std::string_view text) {
  return Choose(text, "call c calls ce", "put p puts pe");
}

}  // namespace warpcalc::cli
