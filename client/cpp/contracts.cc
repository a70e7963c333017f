#include "client/cpp/contracts.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "client/cpp/columns.h"

namespace warpcalc::client {
namespace {

// The server refuses a whole request for a larger table.
constexpr size_t kMostAssets = 16;
constexpr size_t kMostDates = 4096;

// Steps in a chunk. The least takes a CPU a few seconds, and the most a card a tenth of a second.
constexpr double kLeastSteps = 1 << 26;
constexpr double kMostSteps = 1024 * kLeastSteps;
constexpr uint64_t kUsualPaths = 1 << 18;
constexpr double kHestonSteps = 128;  // a year of them, in units of Black-Scholes steps

std::string BytesOf(std::span<const double> numbers) {
  return {reinterpret_cast<const char*>(numbers.data()), numbers.size_bytes()};
}

// Gives the list a value for each asset, or returns false.
bool Spread(std::vector<double>& list, size_t assets, double if_empty) {
  if (list.size() <= 1) list = std::vector(assets, list.empty() ? if_empty : list[0]);
  return list.size() == assets;
}

// The whole matrix, or nothing if the count of values suits no form.
std::vector<double> MatrixOf(const std::vector<double>& given, size_t n) {
  if (n == 1 && given.size() <= 1) return {1};
  if (given.size() == n * n) return given;
  if (given.size() != 1 && given.size() != n * (n - 1) / 2) return {};
  std::vector<double> matrix(n * n, 1);
  for (size_t row = 0, next = 0; row < n; ++row) {
    for (size_t column = row + 1; column < n; ++column)
      matrix[row * n + column] = matrix[column * n + row] = given[next++ % given.size()];
  }
  return matrix;
}

}  // namespace

bool IsOnSeveralAssets(v1::Product product) {
  return product == v1::PRODUCT_BASKET || product == v1::PRODUCT_WORST_OF ||
         product == v1::PRODUCT_BEST_OF;
}

size_t AssetsIn(const Basket& basket) {
  return std::max({basket.spot.size(), basket.dividend_yield.size(), basket.volatility.size(),
                   basket.weights.size()});
}

void ContractTables::AddDates(uint32_t count, std::span<const double> list) {
  v1::DateLists& lists = *request_.mutable_date_lists();
  const bool too_long = list.size() > kMostDates;
  request_.add_dates(too_long ? UINT32_MAX : count);
  if (list.empty() || too_long) return lists.add_list(0);
  uint32_t& place = date_lists_[BytesOf(list)];
  if (place == 0) {
    lists.mutable_years()->Add(list.begin(), list.end());
    lists.add_sizes(list.size());
    place = lists.sizes_size();
    bytes_ += list.size_bytes();
  }
  lists.add_list(place);
}

std::string_view ContractTables::AddBasket(v1::Product product, const Basket& basket) {
  const auto none = [&](std::string_view fault) {
    request_.mutable_baskets()->add_basket(0);
    return fault;
  };
  if (!IsOnSeveralAssets(product)) return none("");
  const size_t n = AssetsIn(basket);
  if (n == 0 || n > kMostAssets) return none("a row may have from 1 to 16 assets");
  Basket whole = basket;
  const double weight = product == v1::PRODUCT_BASKET ? 1 / static_cast<double>(n) : 1;
  if (!Spread(whole.spot, n, NAN) || !Spread(whole.dividend_yield, n, 0) ||
      !Spread(whole.volatility, n, NAN) || !Spread(whole.weights, n, weight)) {
    return none(
        "spot, dividend_yield, volatility and weights need one value, or one for each asset");
  }
  whole.correlation = MatrixOf(basket.correlation, n);
  const bool has_matrix = !whole.correlation.empty();
  whole.correlation.resize(n * n, NAN);
  Choose(whole);
  if (has_matrix) return "";
  return basket.correlation.empty() ? "correlation is missing"
                                    : "correlation must be one value, the triangle above the "
                                      "diagonal, or the whole matrix";
}

bool ContractTables::full() const { return bytes_ >= Chunk::kEnoughBytes; }

void ContractTables::Choose(const Basket& whole) {
  v1::Baskets& baskets = *request_.mutable_baskets();
  const std::pair<const std::vector<double>&, google::protobuf::RepeatedField<double>*> lists[] = {
      {whole.spot, baskets.mutable_spot()},
      {whole.dividend_yield, baskets.mutable_dividend_yield()},
      {whole.volatility, baskets.mutable_volatility()},
      {whole.weights, baskets.mutable_weight()},
      {whole.correlation, baskets.mutable_correlation()}};
  std::string key;
  for (const auto& [list, field] : lists) key += BytesOf(list);
  uint32_t& place = baskets_[key];
  if (place == 0) {
    for (const auto& [list, field] : lists) field->Add(list.begin(), list.end());
    baskets.add_sizes(whole.spot.size());
    place = baskets.sizes_size();
    bytes_ += key.size();
  }
  baskets.add_basket(place);
}

// Nobody knows beforehand how many paths a target takes, so it counts as the usual number.
WorkBudget::WorkBudget(const v1::SimulateRequest& settings)
    : paths_(static_cast<double>(settings.paths() == 0 ? kUsualPaths : settings.paths())),
      least_steps_(settings.options().model() == v1::MODEL_HESTON ? kHestonSteps : 1) {
  if (settings.target_error() > 0) paths_ = std::min<double>(paths_, kUsualPaths);
}

bool WorkBudget::Spend(size_t dates, size_t assets) {
  in_chunk_ += paths_ * std::max(least_steps_, static_cast<double>(std::min(dates, kMostDates))) *
               static_cast<double>(std::max<size_t>(assets, 1));
  if (in_chunk_ < std::clamp(before_ / 8, kLeastSteps, kMostSteps)) return false;
  before_ += std::exchange(in_chunk_, 0);
  return true;
}

}  // namespace warpcalc::client
