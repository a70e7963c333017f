// The payoff and the model of each contract. A launch's variant names one pair of them.
#pragma once

#include <type_traits>

#include "gpu/pricing/paths/models/black_scholes.h"
#include "gpu/pricing/paths/models/heston.h"
#include "gpu/pricing/paths/models/several_assets.h"
#include "gpu/pricing/paths/payoffs/asian.h"
#include "gpu/pricing/paths/payoffs/barrier.h"
#include "gpu/pricing/paths/payoffs/basket.h"
#include "gpu/pricing/paths/payoffs/bermudan.h"
#include "gpu/pricing/paths/payoffs/digital.h"
#include "gpu/pricing/paths/payoffs/lookback.h"
#include "gpu/pricing/paths/payoffs/vanilla.h"

namespace warpcalc::pricing::paths {

enum class PathKind : uint8_t { kPlain, kWithDividends, kHeston, kFewAssets, kManyAssets };
inline constexpr int kFewAssets = 4;

struct Variant {
  explicit Variant(const Contract& c)
      : product(c.product),
        bermudan(c.bermudan),
        kind(c.assets.size() > kFewAssets  ? PathKind::kManyAssets
             : !c.assets.empty()           ? PathKind::kFewAssets
             : c.model == Model::kHeston   ? PathKind::kHeston
             : !c.option.dividends.empty() ? PathKind::kWithDividends
                                           : PathKind::kPlain) {}
  explicit Variant(uint32_t number)
      : product(static_cast<Product>(number >> 8)),
        bermudan((number & 1) != 0),
        kind(static_cast<PathKind>(number >> 1 & 0x7F)) {}

  uint32_t number() const {
    return static_cast<uint32_t>(product) << 8 | static_cast<uint32_t>(kind) << 1 |
           (bermudan ? 1 : 0);
  }

  Product product;
  bool bermudan;
  PathKind kind;
};

// Calls f with the payoff. A product that cannot be exercised early gets its European one.
template <class Function>
auto WithPayoff(const Variant& variant, Function f) {
  switch (variant.product) {
    case Product::kAsianArithmetic:
    case Product::kAsianGeometric:
      return f(Asian());
    case Product::kBarrier:
    case Product::kOneTouch:
      return f(Barrier());
    case Product::kLookbackFixed:
    case Product::kLookbackFloating:
      return f(Lookback());
    case Product::kDigitalCash:
    case Product::kDigitalAsset:
      return f(Digital());
    case Product::kBasket:
    case Product::kWorstOf:
    case Product::kBestOf:
      return variant.bermudan ? f(Bermudan<Basket>()) : f(Basket());
    case Product::kVanilla:
      break;
  }
  return variant.bermudan ? f(Bermudan<Vanilla>()) : f(Vanilla());
}

// Whether its payoff watches the spot at all times.
inline bool IsContinuous(const Contract& c) {
  return c.dates() == 0 && WithPayoff(Variant(c), [](auto payoff) { return payoff.kWatches; });
}

// Calls f<Model, Payoff>().
template <class Real, class Function>
auto WithModelAndPayoff(const Variant& variant, Function f) {
  return WithPayoff(variant, [&]<class Chosen>(Chosen /*payoff*/) {
    if constexpr (Chosen::kOnSeveralAssets) {
      if (variant.kind == PathKind::kFewAssets)
        return f.template operator()<SeveralAssetsPath<Real, kFewAssets>, Chosen>();
      return f.template operator()<SeveralAssetsPath<Real, kMaxAssets>, Chosen>();
    } else {
      if (variant.kind == PathKind::kHeston)
        return f.template operator()<HestonPath<Real>, Chosen>();
      if (variant.kind == PathKind::kWithDividends)
        return f.template operator()<BlackScholesPath<Real, true>, Chosen>();
      return f.template operator()<BlackScholesPath<Real, false>, Chosen>();
    }
  });
}

}  // namespace warpcalc::pricing::paths
