// The moments of the spot at expiry under Heston's model: E[(spot / forward)^z] for complex z. On
// the imaginary axis that is the characteristic function of the spot's logarithm.
//
// Time is counted in expiries. The usual formula divides by the vol of variance and by a root that
// can vanish; it is rearranged here so that it keeps its digits in both of those limits.
#pragma once

#include "gpu/pricing/heston/complex.h"
#include "gpu/pricing/model/model.h"

namespace warpcalc::pricing::heston {

// A moment's logarithm, and that logarithm's derivatives.
struct LogMoment {
  Complex value;
  Complex by_variance;  // by today's variance times the years
  Complex by_time;      // by the logarithm of the years
};

class Moments {
 public:
  WARPCALC_HD Moments(const Heston& h, double years)
      : today_(h.variance * years),
        pull_(UnlessTiny(h.mean_reversion * years)),
        inflow_(pull_ * h.long_variance * years),
        noise_(UnlessTiny(h.vol_of_variance * years)),
        correlation_(h.variance_correlation) {}

  // What the variance is expected to add up to by expiry.
  WARPCALC_HD double TotalVariance() const {
    if (pull_ == 0) return today_;
    const auto [kept, lost] = MeanDecay({pull_}, {std::exp(-pull_)});
    return today_ * kept.re + inflow_ * lost.re / pull_;
  }

  // For z above the real axis, or on it where the moment is finite.
  WARPCALC_HD LogMoment At(Complex z) const {
    const Complex source = z * (-1 + z);
    const Complex pull = pull_ - correlation_ * noise_ * z;
    const Complex root = Sqrt(Discriminant(z));
    // The product of `sum` and `gap` is known, so the smaller is found from the larger.
    const Complex sum = pull + root;
    Complex gap = pull - root;
    Complex steady;  // gap / noise^2, which by_variance tends to as the expiry grows
    if (Norm(sum) > Norm(gap)) {
      steady = source * Inverse(sum);
      gap = noise_ * noise_ * steady;
    } else if (noise_ > 0) {
      steady = (1 / (noise_ * noise_)) * gap;
    }

    const Complex decay = Exp(-1 * root);
    const auto [kept, lost] = MeanDecay(root, decay);
    const Complex excess = 0.5 * gap * kept;
    const Complex per_divisor = Inverse(1 + excess);
    const Complex by_variance = 0.5 * source * kept * per_divisor;
    const Complex slope = 0.5 * source * decay * per_divisor * per_divisor;
    return {today_ * by_variance + inflow_ * steady * (lost + kept * LogShortfall(excess)),
            by_variance, today_ * slope + inflow_ * by_variance};
  }

  // Whether the moment of this real order is finite. Those from 0 to 1 always are, and any other
  // may become infinite at some expiry (Andersen and Piterbarg, 2007).
  WARPCALC_HD bool IsFinite(double order) const {
    if (order >= 0 && order <= 1) return true;
    const double push = correlation_ * noise_ * order - pull_;
    const double square = Discriminant({order}).re;
    const double root = std::sqrt(std::fabs(square));
    if (square < 0) return root / 2 < std::atan2(root, push);
    return push * (root == 0 ? 0.5 : std::tanh(root / 2) / root) < 1;
  }

  // Far from the origin, the moment times exp(z * log_moneyness) falls fastest at this angle from
  // straight up. A positive angle leans towards the positive real axis.
  WARPCALC_HD double SteepestAngle(double log_moneyness) const {
    const double level = today_ + inflow_;
    return std::atan2(level * correlation_ - noise_ * log_moneyness,
                      level * std::sqrt(Uncorrelated()));
  }

 private:
  // They add up to 1, and either may be too small to find from the other.
  struct Shares {
    Complex kept;
    Complex lost;
  };

  // A rate this small changes no price, and its powers would underflow.
  WARPCALC_HD static double UnlessTiny(double rate) { return rate < 1e-40 ? 0 : rate; }

  WARPCALC_HD double Uncorrelated() const { return (1 - correlation_) * (1 + correlation_); }

  // pull^2 - noise^2 source, multiplied out so that nothing cancels at a correlation of 1 or -1.
  WARPCALC_HD Complex Discriminant(Complex z) const {
    return pull_ * pull_ +
           noise_ * z * ((noise_ - 2 * pull_ * correlation_) - noise_ * Uncorrelated() * z);
  }

  // What is kept is the mean of exp(-x t) for t from 0 to 1. `decay` is exp(-x).
  WARPCALC_HD static Shares MeanDecay(Complex x, Complex decay) {
    if (Size(x) > 0.03) {
      const Complex kept = (1 - decay) * Inverse(x);
      return {kept, 1 - kept};
    }
    Complex series;
    WARPCALC_UNROLL
    for (int n = 8; n >= 2; --n) series = (1.0 / n) * x * (1 - series);
    return {1 - series, series};
  }

  // 1 - log(1 + x) / x.
  WARPCALC_HD static Complex LogShortfall(Complex x) {
    if (Size(x) > 0.01) return 1 - Log(1 + x) * Inverse(x);
    Complex series;
    WARPCALC_UNROLL
    for (int n = 8; n >= 2; --n) series = x * (1.0 / n - series);
    return series;
  }

  double today_;   // variance
  double pull_;    // mean_reversion
  double inflow_;  // mean_reversion * long_variance
  double noise_;   // vol_of_variance
  double correlation_;
};

}  // namespace warpcalc::pricing::heston
