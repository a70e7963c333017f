// The fields of a book of options, each declared once. The file's reader, the flags, the help and
// the request all read this table, so a new column of numbers needs only a new entry in it.
// tests/cases/names.json holds the names in step with those of the Python package.
#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <limits>
#include <optional>
#include <string_view>

namespace warpcalc::cli {

// What a field's cells hold. The help lists the flags in this order.
enum class Holds : uint8_t {
  kWord,
  kNumber,    // which goes in the request's column of the same name, if there is one
  kTime,      // years, days or a date
  kSchedule,  // of dividends
  kCurveName,
};

// The unit of a number.
struct Unit {
  bool is_ratio = false;                                       // it may be written in percent
  bool is_money = false;                                       // --scale applies to it
  double plausible = std::numeric_limits<double>::infinity();  // beyond this, percent is suspected
};

inline constexpr Unit kAmount{.is_money = true};
inline constexpr Unit kPlainNumber{};
inline constexpr Unit kYearlyRate{.is_ratio = true, .plausible = 0.999};
inline constexpr Unit kDeviation{.is_ratio = true, .plausible = 3};
inline constexpr Unit kShare{.is_ratio = true};

// What `simulate` prices. A spread is a basket of two assets, with other default weights.
inline constexpr std::string_view kProducts =
    "vanilla asian_arithmetic asian_geometric barrier lookback_fixed lookback_floating "
    "digital_cash digital_asset one_touch basket spread worst_of best_of";
inline constexpr std::string_view kAsians = "asian_arithmetic asian_geometric";
inline constexpr std::string_view kOnSeveralAssets = "basket spread worst_of best_of";

// A list has a space between its words.
struct BookField {
  std::string_view name;
  std::string_view aliases;       // as in Field
  std::string_view weak_aliases;  // as in Field
  bool only_if_mapped = false;    // as in Field
  std::string_view commands;      // that read it; empty for all
  std::string_view models;        // under which it is read; empty for all
  std::string_view products;      // that use it, if only some do; others may leave it blank
  bool per_asset = false;         // `simulate` reads it as a list, such as 100;105
  bool per_side = false;          // a call and a put at one strike differ in it
  Holds holds = Holds::kNumber;
  Unit unit = kAmount;
  std::optional<double> default_value;  // a number that has none is required
  std::string_view stands_for;          // the field that it may be read in place of
  std::string_view if_invalid;          // for a row with the status PRICE_STATUS_INVALID_<name>
  // With help, it has a flag that gives its value for every row.
  std::string_view help;
  std::string_view shown = "X";  // the flag's value, in the help; "a|b" offers those choices
};

inline constexpr BookField kBookFields[] = {
    {.name = "style",
     .aliases = "exercisestyle optionstyle exercisetype",
     .weak_aliases = "exercise",
     .holds = Holds::kWord,
     .help = "The exercise style",
     .shown = "american|european"},
    {.name = "type",
     .aliases = "optiontype callput putcall cp pc cpflag callorput optiontyp",
     .weak_aliases = "right kind side",
     .per_side = true,
     .holds = Holds::kWord,
     .help = "The option's type, or one side of a chain",
     .shown = "call|put"},
    {.name = "spot",
     .aliases = "s s0 spotprice underlyingprice underlyingvalue underlyinglast "
                "underlyinglastprice stockprice",
     .weak_aliases = "underlying stock",
     .per_asset = true,
     .if_invalid = "spot must be 0 or from 1e-30 to 1e30",
     .help = "The underlying's price"},
    {.name = "strike",
     .aliases = "k strikeprice exerciseprice strikepr",
     .weak_aliases = "x",
     .if_invalid = "strike must be 0 or from 1e-30 to 1e30",
     .help = "The strike"},
    {.name = "rate",
     .aliases = "r rf riskfree riskfreerate riskfreeinterestrate interestrate",
     .weak_aliases = "interest",
     .unit = kYearlyRate,
     .if_invalid = "rate must be from -10 to 10 (0.05 is 5%)",
     .help = "Continuously compounded, as 0.05 or 5%"},
    {.name = "dividend_yield",
     .aliases = "q divyield divyld dvdyld dividendyld forwarddividendyield "
                "forwardannualdividendyield",
     .weak_aliases = "yield",
     .per_asset = true,
     .unit = kYearlyRate,
     .default_value = 0.0,
     .if_invalid = "dividend_yield must be from -10 to 10 (0.05 is 5%)",
     .help = "Likewise"},
    {.name = "borrow", .only_if_mapped = true, .unit = kYearlyRate, .default_value = 0.0},
    {.name = "dividends",
     .aliases = "cashdividends dividendschedule",
     .holds = Holds::kSchedule,
     .if_invalid = "dividends must have finite times and amounts of 0 or more",
     .help = "Cash dividends",
     .shown = "WHEN:AMOUNT;..."},
    {.name = "rate_curve",
     .weak_aliases = "curve",
     .holds = Holds::kCurveName,
     .stands_for = "rate",
     .help = "Zero rates, as CSV with years or date, rate, and for several, curve",
     .shown = "FILE"},
    {.name = "dividend_yield_curve",
     .weak_aliases = "curve",
     .holds = Holds::kCurveName,
     .stands_for = "dividend_yield",
     .help = "Likewise, for the yield or the cost of borrowing",
     .shown = "FILE"},
    {.name = "expiry_years",
     .aliases = "t years yearstoexpiry yearstoexpiration yearstomaturity maturityyears tyears "
                "timetoexpiryyears timetomaturityyears",
     .holds = Holds::kTime},
    {.name = "expiry_days",
     .aliases = "dte daystoexpiry daystoexpiration daystomaturity daystoexp maturitydays tdays "
                "timetoexpirydays timetomaturitydays",
     .weak_aliases = "days",
     .holds = Holds::kTime},
    {.name = "expiry",
     .aliases = "expiration expirydate expirationdate expdate expiredate expirydt exp expires "
                "maturity maturitydate timetoexpiry timetoexpiration timetomaturity tte ttm",
     .weak_aliases = "tenor exdate",
     .holds = Holds::kTime,
     .if_invalid = "expiry_years must be from 0 to 200",
     .help = "Years (0.5), days (30d), hours (6.5h), or with --as-of a date",
     .shown = "WHEN"},
    {.name = "expiry_timestamp",
     .weak_aliases = "expirationtimestamp expirydatetime expirationdatetime expireunix",
     .holds = Holds::kTime},
    {.name = "as_of",
     .aliases = "quotedatetime quotetimestamp quoteunixtime asofdatetime asoftimestamp",
     .weak_aliases = "asofdate quotedate valuationdate pricingdate snapshotdate datadate",
     .holds = Holds::kTime},
    {.name = "option_symbol",
     .aliases = "symbol contractsymbol occsymbol contract contractname instrument instrumentname "
                "optionticker ticker",
     .per_side = true,
     .holds = Holds::kWord},
    {.name = "volatility",
     .aliases = "vol iv sigma σ impliedvolatility impliedvol implvolatility implvol ivol markiv",
     .commands = "price risk simulate",
     .models = "black-scholes black76 bachelier",
     .per_asset = true,
     .per_side = true,
     .unit = kDeviation,
     .if_invalid = "volatility must be from 0 to 10",
     .help = "As 0.2 or 20%"},
    // Heston's theta, sigma and rho are no aliases, since a chain has other uses for those names.
    {.name = "variance",
     .aliases = "v0 initialvariance spotvariance",
     .commands = "price simulate",
     .models = "heston",
     .unit = kPlainNumber,
     .if_invalid = "variance must be from 0 to 100",
     .help = "Heston's v0: today's variance, as 0.04 for a volatility of 20%"},
    {.name = "mean_reversion",
     .aliases = "kappa κ meanreversionspeed",
     .commands = "price simulate",
     .models = "heston",
     .unit = kPlainNumber,
     .if_invalid = "mean_reversion must be from 0 to 1000",
     .help = "Heston's kappa: the rate a year at which the variance reverts"},
    {.name = "long_variance",
     .aliases = "longrunvariance longtermvariance",
     .commands = "price simulate",
     .models = "heston",
     .unit = kPlainNumber,
     .if_invalid = "long_variance must be from 0 to 100",
     .help = "Heston's theta: the variance that it reverts to"},
    {.name = "vol_of_variance",
     .aliases = "volofvol volvol xi",
     .commands = "price simulate",
     .models = "heston",
     .unit = kPlainNumber,
     .if_invalid = "vol_of_variance must be from 0 to 100",
     .help = "Heston's sigma: the volatility of the variance"},
    {.name = "variance_correlation",
     .aliases = "spotvolcorrelation",
     .commands = "price simulate",
     .models = "heston",
     .unit = kPlainNumber,
     .if_invalid = "variance_correlation must be from -1 to 1",
     .help = "Heston's rho: the correlation of the spot and its variance"},
    {.name = "price",
     .aliases = "optionprice marketprice premium mid midprice mark markprice",
     .commands = "implied-vol",
     .per_side = true,
     .if_invalid = "price must be 0 or more",
     .help = "The option's price"},
    {.name = "bid",
     .aliases = "bidprice bestbid bestbidprice",
     .commands = "implied-vol",
     .per_side = true,
     .stands_for = "price"},
    {.name = "ask",
     .aliases = "askprice offer bestask bestoffer bestaskprice",
     .commands = "implied-vol",
     .per_side = true,
     .stands_for = "price"},
    {.name = "last",
     .aliases = "lastprice lastsale ltp lasttradeprice lasttradedprice",
     .weak_aliases = "close settle settlement",
     .commands = "implied-vol",
     .per_side = true,
     .stands_for = "price"},
    {.name = "quantity",
     .aliases = "qty position pos contracts",
     .commands = "risk",
     .per_side = true,
     .unit = kPlainNumber,
     .if_invalid = "quantity and multiplier must be from -1e30 to 1e30",
     .help = "Contracts held, negative if short"},
    {.name = "multiplier",
     .aliases = "mult contractmultiplier contractsize lotsize",
     .commands = "risk",
     .unit = kPlainNumber,
     .default_value = 1.0,
     .help = "Units of the underlying in one option"},
    {.name = "underlying",
     .aliases =
         "underlyingsymbol underlyingticker underlyingname underlier underlyer root rootsymbol",
     .weak_aliases = "symbol ticker stock",
     .commands = "risk",
     .holds = Holds::kWord},
    {.name = "product",
     .commands = "simulate",
     .holds = Holds::kWord,
     .help = "Such as asian_arithmetic, barrier or worst_of (default: vanilla)",
     .shown = "NAME"},
    {.name = "dates",
     .commands = "simulate",
     .holds = Holds::kTime,
     .help = "Of fixing, watching or exercise: a count, or a list of years or dates",
     .shown = "N|WHEN;..."},
    {.name = "barrier_kind",
     .aliases = "barriertype",
     .commands = "simulate",
     .products = "barrier",
     .holds = Holds::kWord,
     .help = "A barrier's side and effect",
     .shown = "down_out|down_in|up_out|up_in"},
    {.name = "barrier",
     .aliases = "barrierlevel",
     .commands = "simulate",
     .products = "barrier",
     .unit = kPlainNumber,
     .help = "A barrier's level"},
    {.name = "rebate",
     .commands = "simulate",
     .products = "barrier",
     .unit = kPlainNumber,
     .default_value = 0.0,
     .help = "What a barrier pays in place of the option"},
    {.name = "cash",
     .commands = "simulate",
     .products = "digital_cash one_touch",
     .unit = kPlainNumber,
     .help = "What a cash digital or a one-touch pays"},
    {.name = "running_extreme",
     .commands = "simulate",
     .products = "lookback_fixed lookback_floating",
     .unit = kPlainNumber,
     .default_value = 0.0,
     .help = "A lookback's extreme so far, or 0 for today's spot"},
    {.name = "past_fixings",
     .commands = "simulate",
     .products = kAsians,
     .unit = kPlainNumber,
     .default_value = 0.0,
     .help = "How many of an Asian's fixings are past",
     .shown = "N"},
    {.name = "running_average",
     .commands = "simulate",
     .products = kAsians,
     .unit = kPlainNumber,
     .default_value = 0.0,
     .help = "The average of the past fixings"},
    {.name = "weights",
     .aliases = "weight",
     .commands = "simulate",
     .products = kOnSeveralAssets,
     .per_asset = true,
     .unit = kShare,
     .help = "Of the assets, whose spots, yields and volatilities may be such lists too",
     .shown = "X;..."},
    {.name = "correlation",
     .aliases = "correlations corr",
     .commands = "simulate",
     .products = kOnSeveralAssets,
     .per_asset = true,
     .unit = kShare,
     .help = "One value for every pair of assets, the upper triangle, or the whole matrix",
     .shown = "X;..."}};

// A field's place in the table. `name` is that of one of them.
constexpr size_t PlaceOf(std::string_view name) {
  return std::ranges::find(kBookFields, name, &BookField::name) - std::begin(kBookFields);
}

}  // namespace warpcalc::cli
