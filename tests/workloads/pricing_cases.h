// What the pricing tests share.
#pragma once

#include <deque>
#include <random>

#include "gpu/pricing/pricer.h"
#include "tests/support/rig.h"

namespace warpcalc::testing {

struct Quote {
  double price;
  pricing::RowStatus status;
  pricing::Method method;
  pricing::Greeks greeks;
};

class PricingTest : public DeviceTest {
 protected:
  std::vector<Quote> Price(const std::vector<pricing::Option>& book,
                           const pricing::PricerSettings& settings = {});
  Quote PriceOne(const pricing::Option& option, const pricing::PricerSettings& settings = {}) {
    return Price({option}, settings)[0];
  }
};

std::string Describe(const pricing::Option& option);

// Makes options, and owns their dividends.
class OptionMaker {
 public:
  struct Published {
    pricing::Option option;
    double price;
    double tolerance;
  };

  explicit OptionMaker(uint64_t seed = 0) : random_(seed) {}

  // Anywhere in the range for which the errors are stated.
  pricing::Option Hard(bool with_dividends);
  // Like the ordinary book, with up to eight dividends that come to at most 6% of the spot.
  pricing::Option Listed();
  pricing::Option With(pricing::Option option, std::vector<pricing::Dividend> dividends);
  std::vector<Published> FromReferenceData(const std::string& file);

 private:
  double Between(double low, double high) {
    return std::uniform_real_distribution(low, high)(random_);
  }
  double Scale(double low, double high);
  bool OneIn(uint64_t n) { return random_() % n == 0; }

  std::mt19937_64 random_;
  std::deque<std::vector<pricing::Dividend>> schedules_;
};

}  // namespace warpcalc::testing
