#pragma once

namespace warpcalc::pricing {

// Kernels price only puts, whose value the strike bounds. A call is the put with spot and strike
// exchanged and rate and yield exchanged: exactly so in the model, and on the trees.
struct Put {
  double spot;
  double strike;
  double rate;
  double yield;
  double volatility;
  double years;
};

inline constexpr int kMaxDividends = 256;  // in one schedule

// At `years` from today the spot drops by `amount`, but not below zero.
struct Dividend {
  double years;
  double amount;
};

// An option as the kernels take it.
struct Contract {
  Put put;
  bool american;
  bool call;      // so rho is by the put's yield, and dividends come off the put's strike
  int dividends;  // how many go ex after today and by expiry
};

// A put's worth per unit of strike, and its derivatives by moneyness, spot / strike.
struct Valuation {
  double value = 0;
  double delta = 0;
  double gamma = 0;
  bool exercised = false;  // it is best to exercise now
};

}  // namespace warpcalc::pricing
