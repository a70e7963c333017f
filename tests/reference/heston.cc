#include "tests/reference/heston.h"

#include <array>
#include <cmath>
#include <complex>
#include <numbers>

#include "tests/reference/pricing.h"

namespace warpcalc::reference {
namespace {

using Real = long double;
using Complex = std::complex<Real>;

// The logarithm of Lewis's integrand at u, with the characteristic function as Gatheral writes it.
// On this line its principal branch is the continuous one (Lord and Kahl, 2010).
struct LogIntegrand {
  Complex operator()(Real u) const {
    const Real sigma = h.vol_of_variance;
    const Real rho = h.variance_correlation;
    const Real square = u * u + 0.25L;
    const Complex beta(h.mean_reversion - rho * sigma / 2, -rho * sigma * u);
    const Complex d = std::sqrt(
        Complex(beta.real() * beta.real() + sigma * sigma * ((1 - rho * rho) * u * u + 0.25L),
                2 * beta.real() * beta.imag()));
    const Complex root = -square / (beta + d);
    const Complex g = root * sigma * sigma / (beta + d);
    const Complex decay = std::exp(-d * years);
    const Complex of_today = root * (1.0L - decay) / (1.0L - g * decay);
    const Complex of_mean =
        root * years - 2.0L * LogOfOnePlus(g * (1.0L - decay) / (1.0L - g)) / (sigma * sigma);
    return Real{h.variance} * of_today + Real{h.mean_reversion} * h.long_variance * of_mean +
           Complex(-std::log(square), u * log_moneyness);
  }

  static Complex LogOfOnePlus(Complex x) {
    return {std::log1p(2 * x.real() + std::norm(x)) / 2, std::atan2(x.imag(), 1 + x.real())};
  }

  pricing::Heston h;
  Real years;
  Real log_moneyness;
};

// Filon's rule over a panel of half-width `half`, given the integrand's logarithm at its ends and
// middle. The mean oscillation is integrated exactly, and what is left as a parabola.
Complex Filon(Real half, Complex left, Complex middle, Complex right) {
  const Real w = (right - left).imag() / 2;
  const auto slow = [&](Complex log, Real at) { return std::exp(log - Complex(0, w * at)); };
  const Complex a = slow(left, -1);
  const Complex b = slow(middle, 0);
  const Complex c = slow(right, 1);
  // Half the integrals from -1 to 1 of exp(i w t) times 1, t / i and t^2.
  std::array<Real, 3> m = {1 - w * w / 6, w / 3 - w * w * w / 30, 1.0L / 3 - w * w / 10};
  if (std::fabs(w) > 1e-3L) {
    m[0] = std::sin(w) / w;
    m[1] = (m[0] - std::cos(w)) / w;
    m[2] = m[0] - 2 * m[1] / w;
  }
  return half * (2 * m[0] * b + Complex(0, m[1]) * (c - a) + m[2] * (a + c - 2.0L * b));
}

// Halves the panel until that changes its integral by less than `tolerance`.
Complex Refine(const LogIntegrand& f, Real from, Real to, const std::array<Complex, 3>& logs,
               Complex whole, Real tolerance, int depth) {
  const Real quarter = (to - from) / 4;
  const std::array low = {logs[0], f(from + quarter), logs[1]};
  const std::array high = {logs[1], f(to - quarter), logs[2]};
  const Complex first = Filon(quarter, low[0], low[1], low[2]);
  const Complex second = Filon(quarter, high[0], high[1], high[2]);
  // While the phase is far from straight, two wrong estimates can agree by both being nearly 0.
  const Real size = 4 * quarter * std::exp(std::max(logs[0].real(), logs[2].real()));
  const bool straight = std::abs(logs[0] + logs[2] - 2.0L * logs[1]) < 0.1L || size < tolerance;
  if ((depth >= 2 && straight && std::abs(first + second - whole) < tolerance) || depth == 20)
    return first + second;
  return Refine(f, from, from + 2 * quarter, low, first, tolerance, depth + 1) +
         Refine(f, from + 2 * quarter, to, high, second, tolerance, depth + 1);
}

double Between(std::mt19937_64& random, double low, double high) {
  return std::uniform_real_distribution(low, high)(random);
}

double Scale(std::mt19937_64& random, double low, double high) {
  return std::exp(Between(random, std::log(low), std::log(high)));
}

}  // namespace

pricing::OwnedBook ColumnsOf(const std::vector<HestonOption>& book) {
  std::vector<pricing::Option> options;
  std::vector<pricing::Heston> parameters;
  for (const auto& [option, heston] : book) {
    options.push_back(option);
    parameters.push_back(heston);
  }
  return {options, parameters};
}

double HestonPrice(const HestonOption& given) {
  const auto& [o, h] = given;
  const double years = o.expiry_years;
  const double rate = o.rates().Mean(0, years);
  const double yield = o.yields().Mean(0, years);
  if (h.vol_of_variance == 0) {
    const double pull = h.mean_reversion * years;
    const double kept = pull == 0 ? 1 : -std::expm1(-pull) / pull;
    const double variance = kept * h.variance + (1 - kept) * h.long_variance;
    return BlackScholes({false, o.call, o.spot, o.strike, rate, yield, std::sqrt(variance), years});
  }
  const Real spot = o.spot * std::exp(Real{-yield} * years);
  const Real strike = o.strike * std::exp(Real{-rate} * years);
  const LogIntegrand f{h, years, std::log(spot / strike)};
  Real integral = 0;
  Real from = 0;
  while (from == 0 || from * std::exp(f(from).real()) > 1e-13L) {
    const Real to = std::max(2 * from, 0.25L);
    const std::array logs = {f(from), f((from + to) / 2), f(to)};
    const Complex whole = Filon((to - from) / 2, logs[0], logs[1], logs[2]);
    integral += Refine(f, from, to, logs, whole, 1e-13L, 0).real();
    from = to;
  }
  return static_cast<double>((o.call ? spot : strike) -
                             std::sqrt(spot * strike) * integral / std::numbers::pi_v<Real>);
}

HestonOption OrdinaryHeston(std::mt19937_64& random) {
  pricing::Option option = OrdinaryBook(2, /*american=*/false, random())[random() % 2];
  option.volatility = 0;
  return {option,
          {Between(random, 0.01, 0.25), Between(random, 0.3, 5), Between(random, 0.01, 0.25),
           Between(random, 0.1, 1.5), Between(random, -0.95, 0.3)}};
}

HestonOption AwkwardHeston(std::mt19937_64& random) {
  const auto or_zero = [&](double low, double high) {
    return random() % 12 == 0 ? 0 : Scale(random, low, high);
  };
  pricing::Heston h{or_zero(1e-5, 10), or_zero(1e-3, 1000), or_zero(1e-5, 10),
                    random() % 2 == 0 ? Scale(random, 0.1, 10) : or_zero(1e-4, 100),
                    random() % 2 == 0 ? Between(random, 0, 1) : 1 - or_zero(1e-9, 0.1)};
  if (random() % 2 == 0) h.variance_correlation *= -1;
  if (h.variance == 0 && h.mean_reversion * h.long_variance == 0) h.variance = 0.04;

  pricing::Option o{.call = random() % 2 == 0, .spot = 100};
  o.rate = Between(random, -0.05, 0.15);
  o.dividend_yield = Between(random, -0.05, 0.15);
  o.expiry_years = random() % 2 == 0 ? Scale(random, 0.1, 50) : Scale(random, 3e-8, 1);
  const double deviation = std::sqrt(std::max(h.variance, 1e-4) * o.expiry_years);
  const double reach = std::min(random() % 2 == 0 ? 4 * deviation : Scale(random, 0.01, 10), 4.6);
  o.strike = o.spot * std::exp(Between(random, -reach, reach));
  return {o, h};
}

}  // namespace warpcalc::reference
