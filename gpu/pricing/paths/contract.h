// An option that can be simulated, as callers describe it.
#pragma once

#include "gpu/pricing/model/model.h"

namespace warpcalc::pricing::paths {

inline constexpr uint32_t kMaxDates = 4096;
inline constexpr uint32_t kMaxExerciseDates = 512;
inline constexpr uint32_t kMaxAssets = 16;

enum class Product : uint8_t {
  kVanilla,
  kAsianArithmetic,
  kAsianGeometric,
  kBarrier,
  kLookbackFixed,
  kLookbackFloating,
  kDigitalCash,
  kDigitalAsset,
  kOneTouch,
  kBasket,
  kWorstOf,
  kBestOf,
};

enum class BarrierKind : uint8_t { kNone, kDownOut, kDownIn, kUpOut, kUpIn };

struct Asset {
  double spot;
  double dividend_yield;
  double volatility;
  double weight;
};

struct Contract {
  Option option;  // once it has been checked, its spot, yield and volatility are the first asset's
  Product product = Product::kVanilla;
  bool bermudan = false;
  Model model = Model::kBlackScholes;  // or kHeston
  Heston heston;

  // So many evenly spaced dates that end at expiry, or else a list. None means at all times.
  uint32_t date_count = 0;
  std::span<const double> date_list;

  BarrierKind barrier_kind = BarrierKind::kNone;
  double barrier = 0;
  double rebate = 0;
  double cash = 0;
  double running_extreme = 0;  // 0 for today's spot
  uint32_t past_fixings = 0;
  double running_average = 0;

  std::span<const Asset> assets;        // empty for a product on one asset
  std::span<const double> correlation;  // the whole matrix, row by row

  // For theta: the valuation is so many years before the day from which all times are counted.
  double lead = 0;

  WARPCALC_HD uint32_t dates() const {
    return date_list.empty() ? date_count : static_cast<uint32_t>(date_list.size());
  }
  WARPCALC_HD double DateAt(uint32_t index) const {
    return date_list.empty() ? option.expiry_years * ((index + 1.0) / date_count)
                             : date_list[index];
  }
  WARPCALC_HD double sign() const { return option.call ? 1 : -1; }
  WARPCALC_HD double years() const { return option.expiry_years + lead; }

  WARPCALC_HD Asset AssetAt(size_t index) const {
    if (index > 0) return assets[index];
    return {option.spot, option.dividend_yield, option.volatility, assets[0].weight};
  }

  // The integrals of the rate, and of the rate less the yield, from the valuation until `time`.
  WARPCALC_HD double Interest(double time) const { return Area(option.rates(), time); }
  WARPCALC_HD double Growth(double time) const {
    return Interest(time) - Area(option.yields(), time);
  }
  WARPCALC_HD double discount() const { return std::exp(-Interest(option.expiry_years)); }
  WARPCALC_HD double forward() const { return option.spot * std::exp(Growth(option.expiry_years)); }

  // The root of the mean variance a year. Under Heston's model that is the expected one.
  WARPCALC_HD double volatility() const {
    if (model != Model::kHeston) return option.volatility;
    const double reverted = heston.mean_reversion * years();
    const double kept = reverted > 0 ? -std::expm1(-reverted) / reverted : 1;
    return std::sqrt(kept * heston.variance + (1 - kept) * heston.long_variance);
  }
  WARPCALC_HD double deviation() const { return volatility() * std::sqrt(years()); }
  // How far a rare path's variance can take the spot's logarithm before it reverts; 0 unless the
  // model is Heston's.
  double excursion() const {
    if (model != Model::kHeston) return 0;
    return heston.vol_of_variance * years() / (2 + heston.mean_reversion * years());
  }
  double largest_deviation() const {
    double largest = deviation();
    for (const Asset& asset : assets)
      largest = std::fmax(largest, asset.volatility * std::sqrt(years()));
    return largest;
  }

  WARPCALC_HD double Area(const Rates& rates, double time) const {
    return rates.Mean(0, time) * time + rates.Today() * lead;
  }
};

}  // namespace warpcalc::pricing::paths
