#pragma once

namespace warpcalc::pricing {

// The formula, the boundary method and the trees price only puts, whose value the strike bounds. A
// call is the put with spot and strike exchanged and rate and yield exchanged: exactly so in the
// model, and on the trees.
struct Put {
  double spot;
  double strike;
  double rate;
  double yield;
  double volatility;
  double years;
};

// A put's worth per unit of strike, and its derivatives by moneyness, spot / strike.
struct Valuation {
  double value = 0;
  double delta = 0;
  double gamma = 0;
  bool exercised = false;  // it is best to exercise now
};

}  // namespace warpcalc::pricing
