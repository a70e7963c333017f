#include "server/codecs/price_codec.h"

#include "absl/strings/str_cat.h"
#include "gpu/pricing/implied/solver.h"

namespace warpcalc::server {
namespace {

// A row's first solve on the medium grid, which is what a hard row usually takes.
constexpr double kGridCost = 3e7;

// The enums list the methods in the same order.
static_assert(static_cast<int>(pricing::Method::kGrid) + 1 == v1::PricingMethod_MAX);

// A run of a book's rows, and the `Solver` that takes them through its passes.
template <class StreamResponse, class Solver>
class BookPart : public TypedPart<StreamResponse> {
 public:
  BookPart(std::shared_ptr<const BookMessage> book, const RowCutter::Run& run, uint64_t host_bytes,
           const DeviceInfo& device)
      : book_(std::move(book)), run_(run), host_bytes_(host_bytes), device_(device) {}

  uint64_t host_bytes() const final { return host_bytes_; }

  absl::StatusOr<Jobs> Prepare() final {
    solver_ = MakeSolver(book_->Rows(run_.rows));
    return solver_->NextPass();
  }

  Jobs Continue() final { return solver_->NextPass(); }

  absl::Status Encode(const Usage& usage) final {
    this->reply().set_first_row(run_.first_in_stream);
    auto& batch = *this->reply().mutable_batch();
    batch.mutable_status()->Reserve(static_cast<int>(run_.rows.count));
    for (const pricing::RowStatus status : solver_->statuses()) batch.add_status(ToProto(status));
    EncodeUsage(usage, device_, *batch.mutable_usage());
    EncodeResults(*solver_);
    return absl::OkStatus();
  }

 private:
  virtual std::unique_ptr<Solver> MakeSolver(const pricing::Book& rows) = 0;
  virtual void EncodeResults(const Solver& solver) = 0;

  std::shared_ptr<const BookMessage> book_;
  RowCutter::Run run_;
  uint64_t host_bytes_;
  const DeviceInfo& device_;
  std::unique_ptr<Solver> solver_;
};

class PricePart final : public BookPart<v1::PriceStreamResponse, pricing::Pricer> {
 public:
  PricePart(std::shared_ptr<const BookMessage> book, const RowCutter::Run& run, uint64_t host_bytes,
            const DeviceInfo& device, const pricing::PricerSettings& settings)
      : BookPart(std::move(book), run, host_bytes, device), settings_(settings) {}

 private:
  std::unique_ptr<pricing::Pricer> MakeSolver(const pricing::Book& rows) override {
    return std::make_unique<pricing::Pricer>(rows, settings_);
  }

  void EncodeResults(const pricing::Pricer& pricer) override {
    v1::PriceResponse& batch = *reply().mutable_batch();
    if (settings_.tree) batch.set_steps(settings_.tree->steps);
    batch.mutable_price()->Add(pricer.prices().begin(), pricer.prices().end());
    batch.mutable_method()->Reserve(batch.price_size());
    for (int row = 0; row < batch.price_size(); ++row) {
      const bool priced = pricer.statuses()[row] == pricing::RowStatus::kOk;
      batch.add_method(
          static_cast<v1::PricingMethod>(priced ? static_cast<int>(pricer.methods()[row]) + 1 : 0));
    }
    using pricing::Greeks;
    for (const auto& [column, greek] : {std::pair(batch.mutable_delta(), &Greeks::delta),
                                        std::pair(batch.mutable_gamma(), &Greeks::gamma),
                                        std::pair(batch.mutable_theta(), &Greeks::theta),
                                        std::pair(batch.mutable_vega(), &Greeks::vega),
                                        std::pair(batch.mutable_rho(), &Greeks::rho)}) {
      column->Reserve(static_cast<int>(pricer.greeks().size()));
      for (const Greeks& greeks : pricer.greeks())
        column->AddAlreadyReserved(greeks.*greek + 0.0);  // no -0
    }
  }

  pricing::PricerSettings settings_;
};

class ImpliedVolPart final : public BookPart<v1::ImpliedVolStreamResponse, pricing::ImpliedSolver> {
 public:
  using BookPart::BookPart;

 private:
  // The quoted price stands in the book's volatility column.
  std::unique_ptr<pricing::ImpliedSolver> MakeSolver(const pricing::Book& rows) override {
    return std::make_unique<pricing::ImpliedSolver>(
        rows, [rows](uint32_t row) { return rows.option(row).volatility; });
  }

  void EncodeResults(const pricing::ImpliedSolver& solver) override {
    reply().mutable_batch()->mutable_implied_volatility()->Add(solver.volatilities().begin(),
                                                               solver.volatilities().end());
  }
};

absl::StatusOr<pricing::PricerSettings> SettingsOf(const v1::PriceRequest& request) {
  if (request.method() < 0 || request.method() > v1::PRICING_METHOD_SMOOTH) {
    return InvalidField("method", absl::StrCat(request.method()),
                        "PRICING_METHOD_CRR, PRICING_METHOD_LR, PRICING_METHOD_SMOOTH or none");
  }
  uint32_t steps = request.has_steps() ? request.steps() : pricing::kDefaultSteps;
  if (steps < 1 || steps > pricing::kMaxSteps) {
    return InvalidField("steps", absl::StrCat(steps), absl::StrCat("1 to ", pricing::kMaxSteps));
  }
  pricing::PricerSettings settings{.greeks = request.greeks()};
  if (request.method() == v1::PRICING_METHOD_LR) steps |= 1;
  if (request.method() != v1::PRICING_METHOD_UNSPECIFIED) {
    settings.tree = {static_cast<pricing::TreeKind>(request.method() - 1), static_cast<int>(steps)};
  }
  return settings;
}

}  // namespace

absl::Status PriceCodec::Take(std::shared_ptr<const Request> request) {
  const absl::StatusOr<pricing::PricerSettings> settings = SettingsOf(*request);
  if (!settings.ok()) return settings.status();
  settings_ = *settings;

  RowNeeds needs{
      .reply_bytes = sizeof(double) + 2 + (settings_.greeks ? sizeof(pricing::Greeks) : 0),
      .host_bytes = pricing::Pricer::kHostBytesPerRow};
  if (settings_.tree) {
    needs.seconds = pricing::TreeShape(*settings_.tree, /*american=*/true).unit_cost /
                    options().Rate(pricing::kAmericanTree);
  }
  if (!settings_.tree || settings_.greeks) {
    needs.host_bytes += pricing::GridRows::kHostBytesPerRow;
    needs.seconds += (settings_.greeks ? 4 : 1) * kGridCost / options().Rate(pricing::kGrid);
  }
  return Begin(BookMessage::Read(request, "volatility", SpanOf(request->volatility())), needs);
}

std::unique_ptr<Part> PriceCodec::MakePart(std::shared_ptr<const BookMessage> book,
                                           const RowCutter::Run& run, uint64_t host_bytes) {
  return std::make_unique<PricePart>(std::move(book), run, host_bytes, *options().device,
                                     settings_);
}

absl::Status ImpliedVolCodec::Take(std::shared_ptr<const Request> request) {
  return Begin(BookMessage::Read(request, "price", SpanOf(request->price())),
               {.reply_bytes = sizeof(double) + 1,
                .host_bytes = pricing::ImpliedSolver::kHostBytesPerRow +
                              pricing::ImpliedSolver::kHostBytesPerSearch,
                .seconds = kGridCost / options().Rate(pricing::kGrid)});
}

std::unique_ptr<Part> ImpliedVolCodec::MakePart(std::shared_ptr<const BookMessage> book,
                                                const RowCutter::Run& run, uint64_t host_bytes) {
  return std::make_unique<ImpliedVolPart>(std::move(book), run, host_bytes, *options().device);
}

}  // namespace warpcalc::server
