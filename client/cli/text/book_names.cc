#include "client/cli/text/book_names.h"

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
      {"as_of", "asofdate quotedate valuationdate pricingdate snapshotdate datadate",
       "quotedatetime quotetimestamp"},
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

// The first kind may be anywhere in a name, while the second must be a word of it.
constexpr std::string_view kCarryParts[] = {"dividend", "dvd",    "divamt", "divrate",
                                            "yield",    "borrow", "yld"};
constexpr std::string_view kCarryWords = "div divs exdiv repo";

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
  static const Field field = {"bare_date", "date datetime timestamp tradedate tradingdate"};
  return field;
}

bool SuggestsCarry(std::string_view name) {
  const std::string key = Key(name);
  return std::ranges::any_of(kCarryParts, [&](auto part) { return key.find(part) != key.npos; }) ||
         std::ranges::any_of(Words(name), [](auto& word) { return IsAmong(word, kCarryWords); });
}

std::optional<bool> IsAmerican(std::string_view text) {
  return Choose(text, "american a am amer", "european e eu eur euro");
}

std::optional<bool> IsCall(std::string_view text) {
  return Choose(text, "call c calls ce", "put p puts pe");
}

}  // namespace warpcalc::cli
