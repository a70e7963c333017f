// What the pricing tests share.
#pragma once

#include <map>

#include "gpu/pricing/model/owned_book.h"
#include "gpu/pricing/pricer.h"
#include "tests/reference/option_maker.h"
#include "tests/support/rig.h"

namespace warpcalc::testing {

using reference::OptionMaker;

inline constexpr pricing::PricerSettings kWithGreeks{.greeks = true};

struct Quote {
  double price;
  pricing::RowStatus status;
  pricing::Method method;
  pricing::Greeks greeks;
  bool exercise_now;
};

class PricingTest : public DeviceTest {
 protected:
  std::vector<Quote> Price(const std::vector<pricing::Option>& book,
                           const pricing::PricerSettings& settings = {}) {
    return PriceColumns(pricing::OwnedBook(book), settings);
  }
  std::vector<Quote> PriceColumns(const pricing::OwnedBook& columns,
                                  const pricing::PricerSettings& settings = {});
  Quote PriceOne(const pricing::Option& option, const pricing::PricerSettings& settings = {}) {
    return Price({option}, settings)[0];
  }

  // The volatilities that give these prices.
  pricing::Results Imply(const pricing::OwnedBook& columns, const std::vector<double>& prices);

  // Checks seeded options against the independent solver. `bound` is per 100 of strike, or of a
  // larger price.
  void Sweep(const std::function<pricing::Option()>& make, double bound);
};

// So many options, or as many as WARPCALC_SWEEP says.
size_t SweptRows(size_t rows);
std::vector<pricing::Option> SweptBook(size_t rows, const std::function<pricing::Option()>& make);

// The first and second derivatives of `f` at 0, by differences of the fourth order.
double Slope(const std::function<double(double)>& f, double step);
double Curvature(const std::function<double(double)>& f, double step);

// As a line for warpcalc-reference.
std::string Describe(const pricing::Option& option);

// A row of a file in the reference data's pricing folder.
struct Published {
  pricing::Option option;
  std::map<std::string, std::string> cells;

  double number(const std::string& name, double otherwise = NAN) const {
    return cells.contains(name) ? std::stod(cells.at(name)) : otherwise;
  }
  double price() const { return number("reference"); }
  double tolerance() const { return number("tolerance", 1e-6); }
};

std::vector<Published> FromReferenceData(const std::string& file, OptionMaker& maker);

}  // namespace warpcalc::testing
