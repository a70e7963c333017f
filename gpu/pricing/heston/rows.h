// What Fourier inversion does with a row of a batch under Heston's model.
#pragma once

#include "gpu/pricing/formula/rows.h"
#include "gpu/pricing/heston/inversion.h"

namespace warpcalc::pricing::heston {

// Of a price, per unit of the strike or of a larger price.
inline constexpr double kBound = 1e-8;

// The Greeks have an inversion of their own, so that asking for them never changes the price.
WARPCALC_HD void AnswerByInversion(const Row& row, const Option& o, const Moments& moments) {
  const double years = o.expiry_years;
  const double rate = o.rates().Mean(0, years);
  const double yield = o.yields().Mean(0, years);
  // What the spot and the strike at expiry are worth today.
  const double spot = o.spot * std::exp(-yield * years);
  const double strike = o.strike * std::exp(-rate * years);
  const double x = std::log(o.spot / o.strike) + (rate - yield) * years;
  const Contour contour = ContourFinder(moments, x).Find();

  // The poles that lie between the contour and the option's own side add so many of each.
  const double in_the_money = o.call == (x > 0) ? (o.call ? 1 : -1) : 0;
  const double spots = in_the_money + (contour.between_poles && x <= 0 ? 1 : 0);
  const double strikes = -in_the_money + (contour.between_poles && x > 0 ? 1 : 0);

  const auto value = Invert<1>(moments, x, contour, [](Complex /*z*/, const LogMoment& /*log*/) {
    return std::array{Complex{1}};
  });
  const double least = std::fmax(o.call ? spot - strike : strike - spot, 0.0);
  const double found = strike * value.values[0] + (spots * spot + strikes * strike);
  const double price = std::fmin(std::fmax(found, least), o.call ? spot : strike);
  if (!(strike * value.doubt + std::fabs(found - price) <= kBound * std::fmax(o.strike, price)))
    return row.Clear(RowStatus::kNotConverged);
  row.SetPrice(price, Method::kFourier);
  if (row.question() == Question::kPrice) return;

  const auto slopes = Invert<4>(moments, x, contour, [](Complex z, const LogMoment& log) {
    return std::array{z, z * (-1 + z), log.by_variance, log.by_time};
  });
  if (std::isinf(slopes.doubt)) return row.Clear(RowStatus::kNotConverged);
  const auto [by_spot, bend, by_variance, by_time] = slopes.values;
  const double cash_delta = strike * by_spot + spots * spot;
  const double carry = o.rates().Today() - o.yields().Today();
  row.SetGreeks({.delta = cash_delta / o.spot,
                 .gamma = std::fmax(strike * bend / o.spot / o.spot, 0.0),
                 .theta = o.rates().Today() * price - carry * cash_delta - strike * by_time / years,
                 .vega = strike * by_variance * years * 2 * std::sqrt(row.heston().variance),
                 .rho = years * (cash_delta - price)});
}

WARPCALC_HD void AnswerRow(const Row& row) {
  const Option given = row.given();
  const Heston parameters = row.heston();
  if (row.FailsOn(Check(given)) || row.FailsOn(Check(parameters)) ||
      row.FailsOn(row.CheckAgainstModel()))
    return;
  const Option o = Trimmed(given);
  const Moments moments(parameters, o.expiry_years);
  // As IsCertain has it. The option's own volatility is 0.
  if (std::sqrt(moments.TotalVariance()) < 1e-14 || o.spot == 0 || o.strike == 0)
    return AnswerByFormula(row, o);
  AnswerByInversion(row, o, moments);
}

}  // namespace warpcalc::pricing::heston
