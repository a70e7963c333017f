#include <cmath>
#include <mutex>

#include "client/cpp/calls.h"
#include "client/cpp/contracts.h"
#include "client/cpp/workloads/book.h"

namespace warpcalc::client {
namespace {

using Request = v1::SimulateRequest;
using Reply = v1::SimulateResponse;

// A column that is left out has the type's zero in every row.
template <class T>
const T& At(std::span<const T> column, size_t row) {
  static const T kNothing{};
  return column.empty() ? kNothing : column[column.size() == 1 ? 0 : row];
}

// The columns of the request's `options`.
absl::StatusOr<std::vector<Column<Request>>> OptionColumns(const Contracts& contracts) {
  static constexpr v1::OptionStyle kEuropean[] = {v1::OPTION_STYLE_EUROPEAN};
  static constexpr double kUnused[] = {NAN};
  Book book = contracts.book;
  std::span<const double> volatility = contracts.volatility;
  const bool needs_volatility = book.model != v1::MODEL_HESTON;
  if (!book.type.empty() && book.style.empty()) book.style = kEuropean;
  if (!contracts.baskets.empty() && book.spot.empty()) book.spot = kUnused;
  if (!contracts.baskets.empty() && volatility.empty() && needs_volatility) volatility = kUnused;

  std::vector own = {
      ColumnOf("volatility", volatility, &v1::PriceRequest::mutable_volatility, needs_volatility)};
  if (const absl::StatusOr<size_t> rows = AddBook(book, own); !rows.ok()) return rows.status();
  std::vector<Column<Request>> columns;
  for (const Column<v1::PriceRequest>& column : own) {
    const auto pack = [inner = column.pack](Chunk chunk, Request& request) {
      inner(chunk, *request.mutable_options());
    };
    columns.push_back({column.name, column.size, column.required, pack, column.bytes_of});
  }
  return columns;
}

// Dates and baskets. `c` must outlive the columns.
void AddTables(const Contracts& c, std::vector<Column<Request>>& columns) {
  const auto pack_dates = [&c](Chunk chunk, Request& request) {
    if (request.dates_size() > 0) return;  // the other column of dates has packed both
    ContractTables tables(request);
    for (size_t row = chunk.first; row < chunk.first + chunk.rows; ++row)
      tables.AddDates(At(c.dates, row), At(c.date_lists, row));
  };
  const auto pack_baskets = [&c](Chunk chunk, Request& request) {
    ContractTables tables(request);
    for (size_t row = chunk.first; row < chunk.first + chunk.rows; ++row)
      tables.AddBasket(At(c.product, row), At(c.baskets, row));
  };
  const auto date_bytes = [&c](size_t row) {
    return IsNew(c.date_lists, row) ? c.date_lists[row].size() * sizeof(double) : 0;
  };
  const auto basket_bytes = [&c](size_t row) {
    const size_t assets = row < c.baskets.size() ? AssetsIn(c.baskets[row]) : 0;
    return assets * (assets + 4) * sizeof(double);
  };
  columns.push_back({"dates", c.dates.size(), false, pack_dates});
  columns.push_back({"date_lists", c.date_lists.size(), false, pack_dates, date_bytes});
  columns.push_back({"baskets", c.baskets.size(), false, pack_baskets, basket_bytes});
}

void AddTerms(const Contracts& c, std::vector<Column<Request>>& columns) {
  const auto add = [&](const char* name, auto values, auto field) {
    columns.push_back(ColumnOf(name, values, field, /*required=*/false));
  };
  add("product", c.product, &Request::mutable_product);
  add("barrier_kind", c.barrier_kind, &Request::mutable_barrier_kind);
  add("barrier", c.barrier, &Request::mutable_barrier);
  add("rebate", c.rebate, &Request::mutable_rebate);
  add("cash", c.cash, &Request::mutable_cash);
  add("running_extreme", c.running_extreme, &Request::mutable_running_extreme);
  add("past_fixings", c.past_fixings, &Request::mutable_past_fixings);
  add("running_average", c.running_average, &Request::mutable_running_average);
  columns.push_back({"exercise", c.exercise.size(), false, [&c](Chunk chunk, Request& request) {
                       for (const Exercise exercise : chunk.Of(c.exercise))
                         request.add_bermudan(exercise == Exercise::kBermudan);
                     }});
}

void Append(const Reply& reply, SimulatedPrices& all) {
  const auto add = [](const auto& values, const auto& errors, Estimates& to) {
    client::Append(values, to.value);
    client::Append(errors, to.standard_error);
  };
  add(reply.price(), reply.standard_error(), all.price);
  add(reply.delta(), reply.delta_standard_error(), all.delta);
  add(reply.gamma(), reply.gamma_standard_error(), all.gamma);
  add(reply.theta(), reply.theta_standard_error(), all.theta);
  add(reply.vega(), reply.vega_standard_error(), all.vega);
  add(reply.rho(), reply.rho_standard_error(), all.rho);
  client::Append(reply.bias(), all.bias);
  client::Append(reply.paths(), all.paths);
  client::Append(reply.status(), all.status);
  client::Append(reply.method(), all.method);
  client::Append(reply.usage(), all.usage);
}

}  // namespace

absl::StatusOr<Reply> Client::Simulate(const Request& request) const {
  return CallUnary<Reply>(*this, "Simulate", request);
}

absl::Status Client::SimulateStream(const Source<Request>& source, const Sink<Reply>& sink,
                                    const RowProgress& progress) const {
  std::mutex turn;  // guards the calls of `progress`
  // A chunk that is tried again reports nothing until it passes where it was.
  const auto watch = [&, done = 0.0](const v1::SimulateStreamResponse& reply) mutable {
    const double end =
        static_cast<double>(reply.first_row() + reply.batch().status_size()) + reply.rows_done();
    if (!progress || !(end > done)) return;
    const std::scoped_lock lock(turn);
    progress(end - std::exchange(done, end));
  };
  return CallForEachChunk<v1::SimulateStreamRequest, v1::SimulateStreamResponse>(
      *this, "SimulateStream", source, sink, watch);
}

absl::StatusOr<SimulatedPrices> Simulate(const Client& client, const Contracts& contracts,
                                         const SimulationSettings& settings) {
  absl::StatusOr<std::vector<Column<Request>>> columns = OptionColumns(contracts);
  if (!columns.ok()) return columns.status();
  AddTerms(contracts, *columns);
  AddTables(contracts, *columns);
  const absl::StatusOr<size_t> rows = CountRows(*columns);
  if (!rows.ok()) return rows.status();

  Request request;
  request.mutable_options()->set_model(contracts.book.model);
  request.mutable_options()->set_greeks(settings.greeks);
  request.set_paths(settings.paths);
  request.set_target_error(settings.target_error);
  request.set_seed(settings.seed);
  request.set_always_simulate(settings.always_simulate);
  WorkBudget budget(request);
  const auto has_enough_work = [&](size_t row) {
    return budget.Spend(At(contracts.dates, row) + At(contracts.date_lists, row).size(),
                        AssetsIn(At(contracts.baskets, row)));
  };

  SimulatedPrices all;
  const absl::Status status = client.SimulateStream(
      InChunks(*std::move(columns), *rows, request, has_enough_work),
      [&](const Reply& reply) {
        Append(reply, all);
        return absl::OkStatus();
      },
      settings.progress);
  if (!status.ok()) return status;
  return all;
}

}  // namespace warpcalc::client
