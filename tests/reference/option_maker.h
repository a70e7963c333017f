// Seeded options for tests and benchmarks.
#pragma once

#include <deque>
#include <random>
#include <string>
#include <vector>

#include "gpu/pricing/model/option.h"

namespace warpcalc::reference {

// It owns the dividends and curves of the options that it makes.
class OptionMaker {
 public:
  struct ZeroRate {
    double years;
    double rate;
  };

  explicit OptionMaker(uint64_t seed = 0) : random_(seed) {}

  // Anywhere in the range for which the errors are stated.
  pricing::Option Hard(bool with_dividends);
  // Like the ordinary book, with up to eight dividends that come to at most 6% of the spot.
  pricing::Option Listed();
  // Around the edges of the fast grid's range, with up to 80 dividends.
  pricing::Option Stretched();
  // A put in the money whose dividends nearly cancel the interest on its strike.
  pricing::Option OnTheVerge();
  // The 300 contracts on one underlying of the listed market, as in bench/job_books.py.
  std::vector<pricing::Option> Chain();
  // One of a chain's contracts that has a dividend before its expiry.
  pricing::Option OfTheMarket();

  pricing::Option With(pricing::Option option, std::vector<pricing::Dividend> dividends);
  // Its rate, its yield or both become curves that wander about them.
  pricing::Option WithCurves(pricing::Option option);
  pricing::Curve CurveOf(const std::vector<ZeroRate>& points);

  // These read "years:value;years:value".
  pricing::Schedule ReadSchedule(const std::string& text);
  pricing::Curve ReadCurve(const std::string& text);

 private:
  double Between(double low, double high) {
    return std::uniform_real_distribution(low, high)(random_);
  }
  double Scale(double low, double high);
  bool OneIn(uint64_t n) { return random_() % n == 0; }

  std::mt19937_64 random_;
  std::deque<std::vector<pricing::Dividend>> schedules_;
  std::deque<std::vector<pricing::CurvePoint>> curves_;
};

}  // namespace warpcalc::reference
