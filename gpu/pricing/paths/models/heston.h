// Heston's model by Andersen's quadratic-exponential scheme, with his martingale correction
// (J. Comput. Finance 11, 2008). The terms are regrouped around the variance's surprise, so that
// floats lose nothing when the volatility of variance is small.
#pragma once

#include "gpu/pricing/paths/models/spot.h"

namespace warpcalc::pricing::paths {

template <class RealType>
class HestonPath : public Spot<RealType> {
 public:
  using Real = RealType;
  static constexpr int kMostFactors = 2;
  WARPCALC_HD static int Factors(const Run& /*run*/) { return 2; }

  struct Motion {
    Real forward;     // its logarithm at the step's end
    Real per_spread;  // makes the change in a Brownian motion a standard normal
    // The next variance's mean, and half of its own variance, are linear in this one.
    Real mean_fixed;
    Real mean_slope;
    Real noise_fixed;
    Real noise_slope;
    Real leverage;  // the spot's move for a surprise in the variance: Andersen's A
    Real half_years;
  };

  WARPCALC_HD static Motion MotionOver(const Run& run, const Interval& interval) {
    const Contract& c = run.contract;
    const Heston& h = c.heston;
    const double dt = interval.years();
    const double xi = std::fmax(h.vol_of_variance, 1e-6);
    const double rho = h.variance_correlation;
    const double lost = -std::expm1(-h.mean_reversion * dt);
    const double noise = xi * xi / 2 * (h.mean_reversion > 0 ? lost / h.mean_reversion : dt);
    return {static_cast<Real>(LogOf<double>(run, c.option.spot) + kLog2E * c.Growth(interval.to)),
            static_cast<Real>(dt > 1e-12 ? 1 / std::sqrt(dt) : 0),
            static_cast<Real>(h.long_variance * lost),
            static_cast<Real>(1 - lost),
            static_cast<Real>(noise * h.long_variance * lost / 2),
            static_cast<Real>(noise * (1 - lost)),
            static_cast<Real>(rho / xi * (1 + h.mean_reversion * dt / 2) - rho * rho * dt / 4),
            static_cast<Real>(dt / 2)};
  }

  WARPCALC_HD HestonPath(const Run& run, const Spot<Real>::Terms& /*terms*/)
      : Spot<Real>(run),
        variance_(static_cast<Real>(run.contract.heston.variance)),
        own_share_(static_cast<Real>(1 - run.contract.heston.variance_correlation *
                                             run.contract.heston.variance_correlation)),
        typical_(static_cast<Real>(run.contract.volatility()) + kTiny<Real>) {}

  WARPCALC_HD void Advance(const Step<Real, Motion>& step, const Real* motions) {
    const Motion& m = step.motion;
    const Real for_spot = (motions[0] - motions_[0]) * m.per_spread;
    const Real for_variance = (motions[1] - motions_[1]) * m.per_spread;
    motions_[0] = motions[0];
    motions_[1] = motions[1];

    const Real mean = m.mean_fixed + m.mean_slope * variance_ + Real{1e-15F};
    const Real noise = m.noise_fixed + m.noise_slope * variance_;
    const Draw draw = noise <= Real{0.75F} * mean * mean
                          ? Quadratic(mean, noise, for_variance, m.leverage)
                          : Exponential(mean, noise, for_variance, m.leverage);
    const Real integral = m.half_years * (variance_ + draw.variance);
    const Real own = own_share_ * integral;
    ahead_ += draw.move - own / 2 + Root(own) * for_spot;
    variance_ = draw.variance;
    constexpr auto kBits = static_cast<Real>(kLog2E);
    this->template MoveTo<true>(m.forward + kBits * ahead_, kBits * kBits * integral,
                                step.dividend);
  }

  // What else an exercise rule should know: the volatility, mapped to between -1 and 1.
  WARPCALC_HD Real hint() const {
    const Real volatility = Root(variance_);
    return (volatility - typical_) * Inverse(volatility + typical_);
  }

 private:
  struct Draw {
    Real variance;
    Real move;  // of the logarithm; its exponential has a mean of 1
  };

  // log(1 - y) + y
  WARPCALC_HD static Real Curvature(Real y) {
    if (std::fabs(y) > Real{0.05F}) return Log(1 - y) + y;
    return -y * y * (Real{1} / 2 + y * (Real{1} / 3 + y * (Real{1} / 4 + y * (Real{1} / 5))));
  }

  // The variance is (root of `centre` + root of `scale` times z) squared.
  WARPCALC_HD static Draw Quadratic(Real mean, Real noise, Real z, Real leverage) {
    const Real centre = Root(mean * mean - noise);
    const Real scale = noise * Inverse(mean + centre);
    const Real surprise = 2 * Root(scale * centre) * z + scale * (z * z - 1);
    const Real y = 2 * leverage * scale;
    return {AboveZero(mean + surprise),
            leverage * (surprise - centre * y * Inverse(1 - y)) + Curvature(y) / 2};
  }

  // The variance is zero, or else exponential with a mean of `scale`.
  WARPCALC_HD static Draw Exponential(Real mean, Real noise, Real z, Real leverage) {
    const Real scale = mean / 2 + noise * Inverse(mean);
    const Real variance = scale * AboveZero(Log(mean * Inverse(scale * UpperTail(z))));
    const Real excess = leverage * mean * Inverse(1 - leverage * scale);
    return {variance, leverage * variance - excess - Curvature(-excess)};
  }

  Real variance_;
  Real own_share_;  // of the spot's variance that the variance's noise does not explain
  Real typical_;
  Real ahead_ = 0;  // of the forward, as a natural logarithm
  Real motions_[2] = {};
};

}  // namespace warpcalc::pricing::paths
