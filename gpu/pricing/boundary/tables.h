// The quadrature and interpolation weights of the boundary method. They are the same for every
// option, so the compiler works them out.
#pragma once

namespace warpcalc::pricing {

// The boundary is known at this many times: the Chebyshev points of sqrt(time to expiry).
inline constexpr int kBoundaryNodes = 16;

// A rule for integrals over the time from a date to expiry, with a point at each `elapsed`, the
// square root of the fraction gone by. `boundary[k]` interpolates the nodes at that point. The last
// index of each array is the one that neighbouring lanes differ in.
template <int kPoints>
struct NodeRule {
  double elapsed[kPoints];
  double inverse_elapsed[kPoints];
  double weight[kPoints];
  double boundary[kPoints][kBoundaryNodes][kBoundaryNodes];  // point, from node, for node
};

inline constexpr int kRoughPoints = 4;
inline constexpr int kFinePoints = 12;
inline constexpr int kPremiumPoints = 64;

struct PremiumRule {
  double elapsed[kPremiumPoints];
  double weight[kPremiumPoints];
  double boundary[kBoundaryNodes][kPremiumPoints];
};

struct BoundaryTables {
  double node[kBoundaryNodes];  // sqrt(time to expiry / the option's life)
  NodeRule<kRoughPoints> rough;
  NodeRule<kFinePoints> fine;
  PremiumRule premium;
};

namespace tables {

inline constexpr double kPi = 3.14159265358979323846;

// For x from -pi to pi.
constexpr double Cos(double x) {
  double sum = 1;
  for (int n = 32; n > 0; n -= 2) sum = 1 - sum * x * x / (n * (n - 1));
  return sum;
}

constexpr double Sin(double x) {
  double sum = 1;
  for (int n = 33; n > 1; n -= 2) sum = 1 - sum * x * x / (n * (n - 1));
  return x * sum;
}

struct Point {
  double at;
  double weight;
};

// The k-th of n Gauss-Legendre points on (0, 1), by Newton's method.
constexpr Point Legendre(int k, int n) {
  double x = Cos(kPi * (k + 0.75) / (n + 0.5));
  double slope = 1;
  for (int iteration = 0; iteration < 6; ++iteration) {
    double value = 1;
    double before = 0;
    for (int degree = 0; degree < n; ++degree) {
      const double next = ((2 * degree + 1) * x * value - degree * before) / (degree + 1);
      before = value;
      value = next;
    }
    slope = n * (x * value - before) / (x * x - 1);
    x -= value / slope;
  }
  return {(1 - x) / 2, 1 / ((1 - x * x) * slope * slope)};
}

// Node j's share of the polynomial that passes through the nodes and is zero at expiry.
constexpr double Basis(const double (&node)[kBoundaryNodes], int j, double at) {
  double share = at / node[j];
  for (int other = 0; other < kBoundaryNodes; ++other) {
    if (other != j) share *= (at - node[other]) / (node[j] - node[other]);
  }
  return share;
}

// With sin^2 of the time gone and cos^2 left, the integrands are smooth at both ends.
template <int kPoints>
constexpr void Fill(const double (&node)[kBoundaryNodes], NodeRule<kPoints>& rule) {
  for (int k = 0; k < kPoints; ++k) {
    const Point point = Legendre(k, kPoints);
    const double sin = Sin(kPi / 2 * point.at);
    const double cos = Cos(kPi / 2 * point.at);
    rule.elapsed[k] = sin;
    rule.inverse_elapsed[k] = 1 / sin;
    rule.weight[k] = point.weight * kPi * sin * cos;
    for (int j = 0; j < kBoundaryNodes; ++j) {
      for (int i = 0; i < kBoundaryNodes; ++i)
        rule.boundary[k][j][i] = Basis(node, j, node[i] * cos);
    }
  }
}

// Near the boundary gamma comes from the first instants, so the points crowd there.
constexpr void Fill(const double (&node)[kBoundaryNodes], PremiumRule& rule) {
  for (int k = 0; k < kPremiumPoints; ++k) {
    const Point point = Legendre(k, kPremiumPoints);
    const double angle = kPi / 2 * point.at * point.at;
    rule.elapsed[k] = Sin(angle);
    rule.weight[k] = point.weight * 2 * point.at * kPi * Sin(angle) * Cos(angle);
    for (int j = 0; j < kBoundaryNodes; ++j) rule.boundary[j][k] = Basis(node, j, Cos(angle));
  }
}

}  // namespace tables

constexpr BoundaryTables MakeBoundaryTables() {
  BoundaryTables made{};
  for (int i = 0; i < kBoundaryNodes; ++i) {
    made.node[i] = (1 - tables::Cos(tables::kPi * (i + 1) / kBoundaryNodes)) / 2;
  }
  tables::Fill(made.node, made.rough);
  tables::Fill(made.node, made.fine);
  tables::Fill(made.node, made.premium);
  return made;
}

}  // namespace warpcalc::pricing
