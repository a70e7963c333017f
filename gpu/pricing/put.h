#pragma once

namespace warpcalc::pricing {

// Kernels price only puts, whose value the strike bounds. A call is the put with spot and strike
// exchanged and rate and yield exchanged: exactly so in the model, and on a tree with u * d = 1.
struct Put {
  double spot;
  double strike;
  double rate;
  double yield;
  double volatility;
  double years;
};

}  // namespace warpcalc::pricing
