#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "gpu/pricing/slow_grid/rows.h"

namespace warpcalc::pricing {

// Rows are fetched on demand, from any thread, so a book is never copied out of its message.
struct Book {
  uint32_t rows = 0;
  std::function<Option(uint32_t row)> option;
};

enum class Method : uint8_t { kCrr, kLeisenReimer, kSmooth, kFormula, kBoundary, kGrid };

// The engine that prices a row when no tree is asked for.
Method ChooseMethod(const Contract& contract);

struct PricerSettings {
  std::optional<TreeSettings> tree;  // 1 to kMaxSteps steps
  bool greeks = false;               // the model's, by ChooseMethod's engine even under a tree
};

struct Greeks {
  double delta;
  double gamma;
  double theta;  // a year
  double vega;   // for 1.00 of volatility
  double rho;    // for 1.00 of rate
};

// Prices a book. A row's results do not depend on its neighbours.
class Pricer {
 public:
  static constexpr uint64_t kHostBytesPerRow =
      sizeof(double) + sizeof(Greeks) + 2 + 4 * sizeof(uint64_t);

  Pricer(Book book, const PricerSettings& settings);
  Pricer(const Pricer&) = delete;
  Pricer& operator=(const Pricer&) = delete;

  // The jobs to run next, once those of the last call have run. None from when the book is done.
  Jobs NextPass();

  // Once it is done. A row that is not kOk has NaNs.
  const std::vector<double>& prices() const { return prices_; }
  const std::vector<Greeks>& greeks() const { return greeks_; }
  const std::vector<RowStatus>& statuses() const { return statuses_; }
  const std::vector<Method>& methods() const { return methods_; }

 private:
  void Sort(uint32_t row);
  void AddTree(uint32_t row, const Contract& contract, const TreeSettings& tree);
  void AddDirect(uint32_t row, const Kernel& kernel);
  void SetPrice(uint32_t row, double value);
  void SetModel(uint32_t row, const Sensitivities& sensitivities);
  void Finish();

  Book book_;
  PricerSettings settings_;
  std::vector<double> prices_;
  std::vector<Greeks> greeks_;
  std::vector<RowStatus> statuses_;
  std::vector<Method> methods_;
  GridRows grid_rows_;
  Pass pass_;
  bool started_ = false;
};

}  // namespace warpcalc::pricing
