#include "tests/reference/pde.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "tests/reference/every_core.h"

namespace warpcalc::reference {
namespace {

using Vector = std::vector<double>;

// Node j stands for the spot forwards_[j] * Growth(t), which leaves pure diffusion to solve.
class Solver {
 public:
  // The nodes at the spot are `zoom` times as close as a price needs. The bumps do not move them.
  Solver(const pricing::Option& option, int nodes, double zoom = 1, double volatility_bump = 0,
         double rate_bump = 0)
      : o_(option),
        rates_(o_.rates().RangeUntil(o_.expiry_years)),
        yields_(o_.yields().RangeUntil(o_.expiry_years)),
        nodes_(nodes) {
    LayOut(zoom);
    o_.volatility += volatility_bump;
    o_.rate += rate_bump;
    const size_t count = forwards_.size();
    below_.resize(count);
    above_.resize(count);
    for (size_t j = 1; j + 1 < count; ++j) {
      const double down = 1 - forwards_[j - 1] / forwards_[j];
      const double up = forwards_[j + 1] / forwards_[j] - 1;
      below_[j] = o_.volatility * o_.volatility / (down * (down + up));
      above_[j] = o_.volatility * o_.volatility / (up * (down + up));
    }
  }

  double Price() {
    double time = o_.expiry_years;
    std::vector<pricing::Dividend> due(o_.dividends.begin(), o_.dividends.end());
    std::erase_if(due, [&](const pricing::Dividend& d) { return d.years > time; });
    const double last = !due.empty() && due.back().years == time ? due.back().amount : 0;
    if (last > 0) due.pop_back();
    Resample(time, [&](double spot) {
      return std::max({Payoff(std::max(spot - last, 0.0)), o_.american ? Payoff(spot) : 0, 0.0});
    });
    for (; !due.empty(); due.pop_back()) {
      RollBack(time, due.back().years);
      time = due.back().years;
      Resample(time, [&](double spot) {
        const double held = Interpolate(std::max(spot - due.back().amount, 0.0) / Growth(time));
        return o_.american ? std::max(held, Payoff(spot)) : held;
      });
    }
    RollBack(time, 0);
    return values_[today_];
  }

  // Delta, gamma and theta, once there is a price. Theta is what the pricing equation leaves.
  std::array<double, 3> Slopes() const {
    const double price = values_[today_];
    if (o_.american && price > 0 && price <= Payoff(o_.spot)) return {o_.call ? 1.0 : -1.0, 0, 0};
    const double down = o_.spot - forwards_[today_ - 1];
    const double up = forwards_[today_ + 1] - o_.spot;
    const double left = (price - values_[today_ - 1]) / down;
    const double right = (values_[today_ + 1] - price) / up;
    const double delta = (left * up + right * down) / (down + up);
    const double gamma = 2 * (right - left) / (down + up);
    constexpr double kInstant = 1e-9;
    const double rate = Area(o_.rate, o_.rate_curve, kInstant) / kInstant;
    const double yield = Area(o_.dividend_yield, o_.yield_curve, kInstant) / kInstant;
    return {delta, gamma,
            rate * price - (rate - yield) * o_.spot * delta -
                std::pow(o_.volatility * o_.spot, 2) * gamma / 2};
  }

 private:
  // The rate times the time, which is linear between a curve's points.
  static double Area(double flat, pricing::Curve curve, double time) {
    double area = flat * time;
    double from = 0;
    for (const pricing::CurvePoint& point : curve) {
      const double to = &point == &curve.back() ? time : std::min(point.years, time);
      area += point.forward * (to - from);
      from = to;
    }
    return area;
  }

  double Discount(double time) const { return std::exp(-Area(o_.rate, o_.rate_curve, time)); }
  double Growth(double time) const {
    return std::exp(Area(o_.rate, o_.rate_curve, time) -
                    Area(o_.dividend_yield, o_.yield_curve, time));
  }
  double Payoff(double spot) const { return o_.call ? spot - o_.strike : o_.strike - spot; }

  // Dense around today's spot, on the scale over which early exercise is decided.
  void LayOut(double zoom) {
    const double deviation = o_.volatility * std::sqrt(o_.expiry_years);
    const double carry = std::max(rates_.largest(), yields_.largest()) * o_.expiry_years;
    double paid = 0;
    for (const pricing::Dividend& d : o_.dividends)
      paid += d.years <= o_.expiry_years ? d.amount / Growth(d.years) : 0;
    const double high = std::min(6.5 * deviation + deviation * deviation / 2, 80.0);
    const double low = std::min(
        -std::log(std::max(std::exp(-high) - paid / o_.spot, paid > 0 ? 1e-4 * paid / o_.spot : 0)),
        80.0);
    double scale = std::min(deviation, 1.0) /
                   (1 + (o_.american ? std::min(carry / deviation + std::sqrt(carry), 30.0) : 0));
    scale = std::max(scale, std::min(paid / o_.spot, 1.0) / 2) / zoom;
    const double step =
        (std::asinh(high / scale) + std::asinh(std::max(low, high) / scale)) / nodes_;
    const int above = static_cast<int>(std::asinh(high / scale) / step) + 2;
    forwards_ = {0};
    for (int j = above - nodes_ - 2; j <= above; ++j) {
      if (j == 0) today_ = forwards_.size();
      forwards_.push_back(o_.spot * std::exp(scale * std::sinh(j * step)));
    }
  }

  // Averages over a stretch centred on each node, so that kinks converge smoothly.
  template <class Function>
  void Resample(double time, Function value) {
    constexpr int kSamples = 32;
    Vector next(forwards_.size());
    for (size_t j = 0; j < next.size(); ++j) {
      const double width = j <= 1 || j + 1 == next.size()
                               ? 0
                               : std::min((forwards_[j + 1] - forwards_[j - 1]) / 2, forwards_[j]);
      const double growth = Growth(time);
      for (int i = 0; i < kSamples; ++i)
        next[j] += value((forwards_[j] + width * ((i + 0.5) / kSamples - 0.5)) * growth) / kSamples;
    }
    values_ = std::move(next);
  }

  double Interpolate(double forward) const {
    const auto after =
        static_cast<size_t>(std::ranges::upper_bound(forwards_, forward) - forwards_.begin());
    const bool linear = after < 3 || after + 2 > forwards_.size();
    const size_t first = linear ? std::min(after, forwards_.size() - 1) - 1 : after - 2;
    const size_t end = first + (linear ? 2 : 4);
    double sum = 0;
    for (size_t j = first; j < end; ++j) {
      double term = values_[j];
      for (size_t k = first; k < end; ++k)
        term *= k == j ? 1 : (forward - forwards_[k]) / (forwards_[j] - forwards_[k]);
      sum += term;
    }
    return sum;
  }

  // Second-order backward differences, with short steps at both ends.
  void RollBack(double from, double to) {
    const int steps =
        nodes_ / 100 * static_cast<int>(std::ceil(50 * std::sqrt((from - to) / o_.expiry_years)));
    Vector older = values_;
    Vector right(values_.size());
    double time = from;
    double last_dt = 0;
    for (int i = 1; i <= steps; ++i) {
      double left = std::pow(std::cos(std::numbers::pi / 2 * i / steps), 2);
      if (to == 0) left *= left;
      const double dt = time - (to + (from - to) * left);
      if (dt <= 0) continue;
      const double ratio = i <= 2 ? 0 : dt / last_dt;
      const double lead = (1 + 2 * ratio) / (1 + ratio);
      const double newer_weight = Discount(time) / Discount(time - dt) * (1 + ratio) / lead;
      const double older_weight =
          Discount(time + last_dt) / Discount(time - dt) * ratio * ratio / (1 + ratio) / lead;
      for (size_t j = 0; j < right.size(); ++j)
        right[j] = newer_weight * values_[j] - older_weight * older[j];
      older.swap(values_);
      time -= dt;
      last_dt = dt;
      // One sweep finds an exercise region that touches its far end; two find one in the middle.
      values_ = Sweep(right, dt / lead, time, o_.call);
      if (o_.american && std::min(rates_.least, yields_.least) < 0) {
        std::ranges::transform(values_, Sweep(right, dt / lead, time, !o_.call), values_.begin(),
                               [](double a, double b) { return std::max(a, b); });
      }
    }
  }

  // Eliminates towards one end, then substitutes back from it, exercising on the way.
  Vector Sweep(Vector right, double dt, double time, bool upwards) const {
    const size_t count = right.size();
    const auto node = [&](size_t i) { return upwards ? i : count - 1 - i; };
    Vector link(count);
    for (size_t i = 1; i < count; ++i) {
      const size_t j = node(i);
      const double behind = dt * (upwards ? below_[j] : above_[j]);
      const double ahead = dt * (upwards ? above_[j] : below_[j]);
      const double pivot = 1 / (1 + ahead + behind * (1 - link[i - 1]));
      link[i] = ahead * pivot;
      right[j] = (right[j] + behind * right[node(i - 1)]) * pivot;
      if (std::fabs(right[j]) < 1e-200) right[j] = 0;
    }
    const double growth = Growth(time);
    double value = 0;
    for (size_t i = count; i-- > 0;) {
      value = right[node(i)] + link[i] * value;
      if (o_.american) value = std::max(value, Payoff(forwards_[node(i)] * growth));
      if (std::fabs(value) < 1e-200) value = 0;
      right[node(i)] = value;
    }
    return right;
  }

  pricing::Option o_;
  pricing::RateRange rates_;
  pricing::RateRange yields_;
  int nodes_;
  Vector forwards_;
  size_t today_ = 0;
  Vector below_;
  Vector above_;
  Vector values_;
};

std::array<double, 5> GreeksOn(const pricing::Option& option, int nodes) {
  constexpr double kBump = 1e-6;
  constexpr double kZoom = 30;
  Solver solver(option, nodes, kZoom);
  const double price = solver.Price();
  const auto [delta, gamma, theta] = solver.Slopes();
  // Beside the boundary rho can change within a bump, so it is taken from both sides. At a rate of
  // zero it is for the documented side.
  const bool one_sided = option.rate == 0 && option.rate_curve.empty();
  const double up = one_sided && !option.call ? 0 : kBump / 10;
  const double down = one_sided && option.call ? 0 : -kBump / 10;
  const auto at = [&](double shift) { return Solver(option, nodes, kZoom, 0, shift).Price(); };
  return {delta, gamma, theta, (Solver(option, nodes, kZoom, kBump).Price() - price) / kBump,
          (at(up) - at(down)) / (up - down)};
}

template <class Function>
auto SolveEach(size_t rows, Function solve) {
  std::vector<decltype(solve(0))> results(rows);
  OnEveryCore(rows, [&](size_t row) { results[row] = solve(row); });
  return results;
}

}  // namespace

Estimate SolvePde(const pricing::Option& option, int nodes) {
  if (option.expiry_years == 0) return {std::max(option.exercise_value(), 0.0), 0};
  const double rough = Solver(option, nodes / 4).Price();
  const double middle = Solver(option, nodes / 2).Price();
  const double fine = Solver(option, nodes).Price();
  const double price = fine + (fine - middle) / 3;
  return {price,
          std::fabs(price - (middle + (middle - rough) / 3)) + std::fabs(fine - middle) / 30};
}

GreekEstimates SolvePdeForGreeks(const pricing::Option& option, int nodes) {
  const std::array<double, 5> rough = GreeksOn(option, nodes / 2);
  const std::array<double, 5> fine = GreeksOn(option, nodes);
  GreekEstimates greeks;
  for (size_t i = 0; i < greeks.size(); ++i) greeks[i] = {fine[i], std::fabs(fine[i] - rough[i])};
  return greeks;
}

double BoundOfGreek(size_t index, const pricing::Option& option, double value) {
  const double scale = option.strike / 100;
  const std::array least = {5e-4, 2e-4 / scale, 5e-3 * scale, 0.02 * scale, 0.02 * scale};
  return std::max(least[index], index == 0 ? 0 : 0.01 * std::fabs(value));
}

std::vector<Estimate> SolveAll(const std::vector<pricing::Option>& options) {
  return SolveEach(options.size(), [&](size_t row) { return SolvePde(options[row]); });
}

std::vector<Estimate> SolveToJudge(const std::vector<pricing::Option>& options,
                                   const std::vector<double>& prices, double bound) {
  return SolveEach(options.size(), [&](size_t row) {
    const Estimate rough = SolvePde(options[row], 1600);
    const double doubt = std::fabs(prices[row] - rough.value) + 2 * rough.uncertainty;
    return doubt < bound / 2 * options[row].strike / 100 ? rough : SolvePde(options[row]);
  });
}

std::vector<GreekEstimates> SolveAllForGreeks(const std::vector<pricing::Option>& options) {
  return SolveEach(options.size(), [&](size_t row) { return SolvePdeForGreeks(options[row]); });
}

}  // namespace warpcalc::reference
