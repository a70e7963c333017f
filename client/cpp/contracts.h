// What the library and the command line share in making requests to simulate: the tables of dates
// and baskets, and the rule that ends a chunk once it has enough work.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "warpcalc/simulation.h"

namespace warpcalc::client {

bool IsOnSeveralAssets(v1::Product product);

// The length of its longest list of assets.
size_t AssetsIn(const Basket& basket);

// Gives each row of a request its dates and its basket. Equal ones go in once.
class ContractTables {
 public:
  explicit ContractTables(v1::SimulateRequest& request) : request_(request) {}

  void AddDates(uint32_t count, std::span<const double> list);
  // Returns what is wrong with the lengths of the basket's lists, if anything is. The server then
  // refuses that row alone.
  std::string_view AddBasket(v1::Product product, const Basket& basket);

  // Whether the tables are large enough for one chunk.
  bool full() const;

 private:
  // Of tables, by their bytes, since NaN has no place in an order.
  using Places = std::map<std::string, uint32_t>;

  void Choose(const Basket& whole);

  v1::SimulateRequest& request_;
  Places date_lists_;
  Places baskets_;
  size_t bytes_ = 0;
};

// Says where the chunks of one operation end. A chunk has an eighth of the work that came before
// it, so a batch of unknown length is spread over the servers, and a long one still needs few
// calls.
class WorkBudget {
 public:
  // The request gives the settings that all rows share.
  explicit WorkBudget(const v1::SimulateRequest& settings);

  // Counts a row, and returns whether its chunk should end with it.
  bool Spend(size_t dates, size_t assets);

 private:
  double paths_;
  double least_steps_;  // of a path
  double before_ = 0;   // steps in the earlier chunks
  double in_chunk_ = 0;
};

}  // namespace warpcalc::client
