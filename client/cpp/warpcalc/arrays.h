// The workloads on spans of any length, which these cut into chunks. A column has one value for
// each row, or one for all. Units and ranges are those of proto/warpcalc/v1.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

#include "warpcalc/client.h"

namespace warpcalc::client {

struct Dividend {
  double years = 0;
  double amount = 0;

  bool operator==(const Dividend&) const = default;
};

// A point of a curve.
struct ZeroRate {
  double years = 0;
  double rate = 0;

  bool operator==(const ZeroRate&) const = default;
};

struct Book {
  std::span<const v1::OptionStyle> style;
  std::span<const v1::OptionType> type;
  std::span<const double> spot;
  std::span<const double> strike;
  std::span<const double> rate;
  std::span<const double> dividend_yield;  // may be empty
  std::span<const double> expiry_years;
  std::span<const std::vector<Dividend>> dividends;  // may be empty
  // In place of `rate` and `dividend_yield`, which are then empty. Each curve's years rise.
  std::span<const std::vector<ZeroRate>> rate_curves;
  std::span<const std::vector<ZeroRate>> dividend_yield_curves;
  v1::Model model = v1::MODEL_UNSPECIFIED;  // which is Black-Scholes
  // Only under MODEL_HESTON, where they take the place of the volatility.
  std::span<const double> variance;
  std::span<const double> mean_reversion;
  std::span<const double> long_variance;
  std::span<const double> vol_of_variance;
  std::span<const double> variance_correlation;
};

namespace internal {

// Not for users. Shows `visit` each column of a book, with its name, its field in the request and
// whether it is required.
template <class Request, class Visit>
void VisitColumns(const Book& book, const Visit& visit) {
  visit("style", book.style, &Request::mutable_style, true);
  visit("type", book.type, &Request::mutable_type, true);
  visit("spot", book.spot, &Request::mutable_spot, true);
  visit("strike", book.strike, &Request::mutable_strike, true);
  visit("rate", book.rate, &Request::mutable_rate, book.rate_curves.empty());
  visit("dividend_yield", book.dividend_yield, &Request::mutable_dividend_yield, false);
  visit("expiry_years", book.expiry_years, &Request::mutable_expiry_years, true);
  visit("dividends", book.dividends, &Request::mutable_dividends, false);
  visit("rate_curves", book.rate_curves, &Request::mutable_rate_curves, false);
  visit("dividend_yield_curves", book.dividend_yield_curves,
        &Request::mutable_dividend_yield_curves, false);
  if constexpr (requires(Request request) { request.variance(); }) {
    const bool heston = book.model == v1::MODEL_HESTON;
    visit("variance", book.variance, &Request::mutable_variance, heston);
    visit("mean_reversion", book.mean_reversion, &Request::mutable_mean_reversion, heston);
    visit("long_variance", book.long_variance, &Request::mutable_long_variance, heston);
    visit("vol_of_variance", book.vol_of_variance, &Request::mutable_vol_of_variance, heston);
    visit("variance_correlation", book.variance_correlation, &Request::mutable_variance_correlation,
          heston);
  }
}

}  // namespace internal

struct PriceSettings {
  v1::PricingMethod method = v1::PRICING_METHOD_UNSPECIFIED;
  std::optional<uint32_t> steps;
  bool greeks = false;
};

// A row whose status is not OK has NaN. The Greeks and `exercise_now` are empty unless the Greeks
// are asked for.
struct Prices {
  std::vector<double> price, delta, gamma, theta, vega, rho;
  std::vector<v1::PriceStatus> status;
  std::vector<v1::PricingMethod> method;
  v1::Usage usage;  // the times are summed over replies that overlap
  std::vector<bool> exercise_now;
};

// `volatility` is empty under Heston's model.
absl::StatusOr<Prices> Price(const Client& client, const Book& book,
                             std::span<const double> volatility,
                             const PriceSettings& settings = {});

struct Volatilities {
  std::vector<double> implied_volatility;
  std::vector<v1::PriceStatus> status;
  v1::Usage usage;
};

absl::StatusOr<Volatilities> ImpliedVol(const Client& client, const Book& book,
                                        std::span<const double> price);

// Takes as long as it needs, where Client::Pi is subject to the server's limit on work.
absl::StatusOr<v1::PiResponse> Pi(const Client& client, const v1::PiRequest& request);

// "3." and so many decimals, cut and not rounded.
absl::StatusOr<std::string> PiDigits(const Client& client, uint64_t digits);

template <class Item, class Result = Item>
struct ScanSettings {
  v1::ScanOp op = v1::SCAN_OP_SUM;
  bool exclusive = false;
  bool reverse = false;
  bool wrap = false;
  uint64_t row_length = 0;
  std::optional<Result> initial;
  // A column, for SCAN_OP_LINEAR. Doubles keep their precision beside float items.
  std::variant<std::span<const double>, std::span<const float>> coefficients;
  std::span<const uint64_t> boundaries;  // where segments start, in rising order
};

// Item is a 32-bit or 64-bit integer or float. Result is the same, or its 64-bit form. Rows and
// segments are spread over the connections and servers, with the bits that one stream would give.
template <class Item, class Result = Item>
absl::StatusOr<std::vector<Result>> Scan(
    const Client& client, std::type_identity_t<std::span<const Item>> items,
    const std::type_identity_t<ScanSettings<Item, Result>>& settings = {});

struct Integer {
  std::string magnitude;  // little-endian
  bool negative = false;

  bool operator==(const Integer&) const = default;
};

// T is Integer, or a std::string with a decimal or 0x numeral.
template <class T>
struct Operands {
  std::span<const v1::BigintOp> op;  // empty for a fold
  std::span<const T> a, b, m;        // may be empty where no row needs them
  bool floor = false;
  v1::BigintFold fold = v1::BIGINT_FOLD_UNSPECIFIED;
  bool hex = false;  // for numerals: results in hex instead of decimal
  // For a sum or a product with a result for each group, which takes the next so many values of
  // `a`.
  std::span<const uint32_t> group_sizes;
};

template <class T>
struct Answers {
  std::vector<T> result;
  std::vector<T> remainder;  // empty if no row divides
  std::vector<v1::BigintStatus> status;
  v1::Usage usage;
};

template <class T>
absl::StatusOr<Answers<T>> Bigint(const Client& client, const Operands<T>& operands);

}  // namespace warpcalc::client
