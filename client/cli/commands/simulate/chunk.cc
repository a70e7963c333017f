#include "client/cli/commands/simulate/chunk.h"

#include "absl/strings/ascii.h"

namespace warpcalc::cli {
namespace {

// A spread, which the server has no name for, is a basket.
v1::Product ProductNamed(std::string_view name) {
  v1::Product product{};
  const std::string full = "PRODUCT_" + absl::AsciiStrToUpper(std::string(name));
  return v1::Product_Parse(full, &product) ? product : v1::PRODUCT_BASKET;
}

v1::BarrierKind BarrierKindNamed(std::string_view name) {
  v1::BarrierKind kind{};
  const std::string full = "BARRIER_KIND_" + absl::AsciiStrToUpper(std::string(name));
  return v1::BarrierKind_Parse(full, &kind) ? kind : v1::BARRIER_KIND_UNSPECIFIED;
}

}  // namespace

bool ContractChunk::full() const { return has_enough_work_ || options_.full() || tables_.full(); }

std::string_view ContractChunk::Add(const ContractReader& reader) {
  constexpr size_t kBarrier = PlaceOf("barrier");
  constexpr size_t kRebate = PlaceOf("rebate");
  constexpr size_t kCash = PlaceOf("cash");
  constexpr size_t kRunningExtreme = PlaceOf("running_extreme");
  constexpr size_t kPastFixings = PlaceOf("past_fixings");
  constexpr size_t kRunningAverage = PlaceOf("running_average");
  const BookRow& row = reader.row();
  const v1::Product product = ProductNamed(reader.product());
  request_.add_product(product);
  request_.add_bermudan(row.bermudan);
  request_.add_barrier_kind(BarrierKindNamed(reader.barrier_kind()));
  request_.add_barrier(row.numbers[kBarrier]);
  request_.add_rebate(row.numbers[kRebate]);
  request_.add_cash(row.numbers[kCash]);
  request_.add_running_extreme(row.numbers[kRunningExtreme]);
  request_.add_past_fixings(static_cast<uint32_t>(row.numbers[kPastFixings]));
  request_.add_running_average(row.numbers[kRunningAverage]);

  const uint32_t count = row.date_count.value_or(0);
  tables_.AddDates(count, row.date_list);
  const auto& [spot, dividend_yield, volatility, weights, correlation] = reader.assets();
  const client::Basket basket{spot, dividend_yield, volatility, weights, correlation};
  const std::string_view basket_fault = tables_.AddBasket(product, basket);
  has_enough_work_ = budget_.Spend(count + row.date_list.size(), client::AssetsIn(basket));
  const std::string_view fault = options_.Add(reader);
  return fault.empty() ? basket_fault : fault;
}

}  // namespace warpcalc::cli
