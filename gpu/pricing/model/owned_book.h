// Books and tables that own their memory, for callers whose options do not arrive as columns.
#pragma once

#include <map>
#include <vector>

#include "gpu/pricing/model/book_view.h"

namespace warpcalc::pricing {

template <class T>
class OwnedTable {
 public:
  // Returns the list's number.
  uint32_t Add(std::span<const T> list) {
    items_.insert(items_.end(), list.begin(), list.end());
    ends_.push_back(static_cast<uint32_t>(items_.size()));
    return lists();
  }

  uint32_t lists() const { return static_cast<uint32_t>(ends_.size() - 1); }
  Table<T> With(std::span<const uint32_t> choice) const { return {items_, ends_, {choice}}; }

 private:
  std::vector<T> items_;
  std::vector<uint32_t> ends_ = {0};
};

class OwnedBook {
 public:
  explicit OwnedBook(std::span<const Option> options, Model model = Model::kBlackScholes);
  // Under Heston's model, with parameters for each option or one set for all.
  OwnedBook(std::span<const Option> options, std::span<const Heston> parameters);

  BookView book() const;

 private:
  // A list that several rows borrow is kept once.
  template <class T>
  struct Lists {
    void Add(std::span<const T> list);

    OwnedTable<T> table;
    std::vector<uint32_t> choice;
    std::map<std::pair<const T*, size_t>, uint32_t> numbers;
  };

  Model model_;
  std::vector<int32_t> style_, type_;
  std::vector<double> spot_, strike_, rate_, dividend_yield_, volatility_, expiry_years_;
  std::vector<double> variance_, mean_reversion_, long_variance_, vol_of_variance_,
      variance_correlation_;
  Lists<Dividend> dividends_;
  Lists<CurvePoint> rate_curves_, yield_curves_;
};

}  // namespace warpcalc::pricing
