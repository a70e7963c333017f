#include "server/codecs/pricing/contract_message.h"

#include "absl/strings/str_cat.h"

namespace warpcalc::server {
namespace {

using pricing::paths::Contract;

// The enums list the products in the same order, from 0 and from 1, and the barriers from 0.
static_assert(static_cast<int>(pricing::paths::Product::kBestOf) + 1 == v1::Product_MAX);
static_assert(static_cast<int>(pricing::paths::BarrierKind::kUpIn) == v1::BarrierKind_MAX);

template <class T>
T At(const google::protobuf::RepeatedField<T>& column, uint64_t row) {
  return Column<T>{SpanOf(column)}[row];
}

// Where a table has only one list, the rows' choice may be left out.
template <class T>
std::span<const T> ListAt(const pricing::OwnedTable<T>& table,
                          const google::protobuf::RepeatedField<uint32_t>& choice, uint64_t row) {
  const uint32_t list = choice.empty() ? table.lists() : At(choice, row);
  return table.With({&list, 1})[0];
}

absl::Status CheckOptions(const v1::PriceRequest& options) {
  if (options.method() != v1::PRICING_METHOD_UNSPECIFIED)
    return InvalidField("options.method", absl::StrCat(options.method()), "none");
  if (options.model() == v1::MODEL_BLACK76 || options.model() == v1::MODEL_BACHELIER) {
    return InvalidField("options.model", v1::Model_Name(options.model()),
                        "MODEL_BLACK_SCHOLES or MODEL_HESTON");
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::shared_ptr<const ContractMessage>> ContractMessage::Read(
    std::shared_ptr<const v1::SimulateRequest> request) {
  const v1::PriceRequest& options = request->options();
  WARPCALC_RETURN_IF_ERROR(CheckOptions(options));
  auto book = BookMessage::Read(std::shared_ptr<const v1::PriceRequest>(request, &options),
                                "volatility", options.volatility());
  if (!book.ok()) return book.status();
  auto date_lists = ReadDateLists(request->date_lists());
  if (!date_lists.ok()) return date_lists.status();
  auto baskets = ReadBaskets(request->baskets());
  if (!baskets.ok()) return baskets.status();

  const auto message = std::make_shared<ContractMessage>();
  message->request_ = std::move(request);
  message->book_ = *std::move(book);
  message->date_lists_ = *std::move(date_lists);
  message->baskets_ = *std::move(baskets);
  WARPCALC_RETURN_IF_ERROR(message->CheckColumns());
  return message;
}

absl::Status ContractMessage::CheckColumns() {
  const v1::SimulateRequest& r = *request_;
  constexpr bool kOptional = false;
  const absl::StatusOr<uint32_t> rows =
      CountRows({{"options", book_->book().rows},
                 {"product", r.product_size(), kOptional},
                 {"bermudan", r.bermudan_size(), kOptional},
                 {"dates", r.dates_size(), kOptional},
                 {"date_lists.list", r.date_lists().list_size(), date_lists_.lists() > 1},
                 {"barrier_kind", r.barrier_kind_size(), kOptional},
                 {"barrier", r.barrier_size(), kOptional},
                 {"rebate", r.rebate_size(), kOptional},
                 {"cash", r.cash_size(), kOptional},
                 {"running_extreme", r.running_extreme_size(), kOptional},
                 {"past_fixings", r.past_fixings_size(), kOptional},
                 {"running_average", r.running_average_size(), kOptional},
                 {"baskets.basket", r.baskets().basket_size(), baskets_.assets.lists() > 1}});
  if (!rows.ok()) return rows.status();
  rows_ = *rows;
  WARPCALC_RETURN_IF_ERROR(CheckEnums("product", SpanOf(r.product()), *v1::Product_descriptor()));
  return CheckEnums("barrier_kind", SpanOf(r.barrier_kind()), *v1::BarrierKind_descriptor(),
                    Unspecified::kAllowed);
}

Contract ContractMessage::operator[](uint64_t row) const {
  const v1::SimulateRequest& r = *request_;
  const pricing::BookView& book = book_->book();
  return {.option = book[row],
          .product = static_cast<pricing::paths::Product>(std::max(At(r.product(), row) - 1, 0)),
          .bermudan = At(r.bermudan(), row),
          .model = book.model,
          .heston = book.HestonAt(row),
          .date_count = At(r.dates(), row),
          .date_list = ListAt(date_lists_, r.date_lists().list(), row),
          .barrier_kind = static_cast<pricing::paths::BarrierKind>(At(r.barrier_kind(), row)),
          .barrier = At(r.barrier(), row),
          .rebate = At(r.rebate(), row),
          .cash = At(r.cash(), row),
          .running_extreme = At(r.running_extreme(), row),
          .past_fixings = At(r.past_fixings(), row),
          .running_average = At(r.running_average(), row),
          .assets = ListAt(baskets_.assets, r.baskets().basket(), row),
          .correlation = ListAt(baskets_.correlations, r.baskets().basket(), row)};
}

uint64_t ContractMessage::bytes_per_row() const {
  // The tables are in the request, and here.
  const uint64_t tables = 2 * (date_lists_.With({}).bytes() + baskets_.assets.With({}).bytes() +
                               baskets_.correlations.With({}).bytes());
  return book_->bytes_per_row() + sizeof(Contract) + DivideRoundingUp(tables, std::max(rows_, 1U));
}

}  // namespace warpcalc::server
