#include "gpu/pricing/model/owned_book.h"

namespace warpcalc::pricing {

template <class T>
void OwnedBook::Lists<T>::Add(std::span<const T> list) {
  uint32_t& number = numbers[{list.data(), list.size()}];
  if (number == 0 && !list.empty()) number = table.Add(list);
  choice.push_back(number);
}

OwnedBook::OwnedBook(std::span<const Option> options, Model model) : model_(model) {
  for (const Option& o : options) {
    style_.push_back(o.american ? kAmerican : kEuropean);
    type_.push_back(o.call ? kCall : kPut);
    spot_.push_back(o.spot);
    strike_.push_back(o.strike);
    rate_.push_back(o.rate);
    dividend_yield_.push_back(o.dividend_yield);
    volatility_.push_back(o.volatility);
    expiry_years_.push_back(o.expiry_years);
    dividends_.Add(o.dividends);
    rate_curves_.Add(o.rate_curve);
    yield_curves_.Add(o.yield_curve);
  }
}

OwnedBook::OwnedBook(std::span<const Option> options, std::span<const Heston> parameters)
    : OwnedBook(options, Model::kHeston) {
  volatility_.clear();
  for (const Heston& h : parameters) {
    variance_.push_back(h.variance);
    mean_reversion_.push_back(h.mean_reversion);
    long_variance_.push_back(h.long_variance);
    vol_of_variance_.push_back(h.vol_of_variance);
    variance_correlation_.push_back(h.variance_correlation);
  }
}

BookView OwnedBook::book() const {
  const auto table = []<class T>(const Lists<T>& lists) {
    return lists.table.lists() == 0 ? Table<T>{} : lists.table.With(lists.choice);
  };
  return {static_cast<uint32_t>(spot_.size()),
          {style_},
          {type_},
          {spot_},
          {strike_},
          {rate_},
          {dividend_yield_},
          {volatility_},
          {expiry_years_},
          table(dividends_),
          table(rate_curves_),
          table(yield_curves_),
          model_,
          {variance_},
          {mean_reversion_},
          {long_variance_},
          {vol_of_variance_},
          {variance_correlation_}};
}

}  // namespace warpcalc::pricing
