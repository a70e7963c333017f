#include "server/codecs/price_codec.h"

#include "absl/strings/str_cat.h"
#include "gpu/pricing/implied/solver.h"

namespace warpcalc::server {
namespace {

// A row's first solve on the slow grid, which is what a hard row usually takes.
constexpr double kSlowGridCost = 3e7;

// The enums list the methods in the same order, and so they do the statuses, from 0 and from 1.
static_assert(static_cast<int>(pricing::Method::kGrid) == v1::PricingMethod_MAX);
static_assert(static_cast<int>(pricing::RowStatus::kNotIdentifiable) + 1 == v1::PriceStatus_MAX);

template <class From, class To>
void EncodeColumn(const std::vector<From>& column, google::protobuf::RepeatedField<To>& field,
                  int shift) {
  field.Reserve(static_cast<int>(column.size()));
  for (const From value : column)
    field.AddAlreadyReserved(static_cast<To>(static_cast<int>(value) + shift));
}

void EncodeColumn(const std::vector<double>& column,
                  google::protobuf::RepeatedField<double>& field) {
  field.Add(column.begin(), column.end());
}

// A run of a book's rows, and the `Solver` that takes them through its passes.
template <class StreamResponse, class Solver>
class BookPart : public TypedPart<StreamResponse> {
 public:
  BookPart(std::shared_ptr<const BookMessage> book, const RowCutter::Run& run, uint64_t host_bytes,
           const DeviceInfo& device)
      : book_(std::move(book)), run_(run), host_bytes_(host_bytes), device_(device) {}

  uint64_t host_bytes() const final { return host_bytes_; }

  absl::StatusOr<Jobs> Prepare() final {
    solver_ = MakeSolver(book_->book().Rows(run_.rows.first, run_.rows.count));
    return solver_->NextPass();
  }

  Jobs Continue() final { return solver_->NextPass(); }

  absl::Status Encode(const Usage& usage) final {
    this->reply().set_first_row(run_.first_in_stream);
    auto& batch = *this->reply().mutable_batch();
    EncodeColumn(solver_->results().statuses, *batch.mutable_status(), 1);
    EncodeUsage(usage, device_, *batch.mutable_usage());
    EncodeResults(solver_->results());
    return absl::OkStatus();
  }

 private:
  virtual std::unique_ptr<Solver> MakeSolver(const pricing::Book& rows) = 0;
  virtual void EncodeResults(const pricing::Results& results) = 0;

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

  void EncodeResults(const pricing::Results& results) override {
    v1::PriceResponse& batch = *reply().mutable_batch();
    if (settings_.tree) batch.set_steps(settings_.tree->steps);
    EncodeColumn(results.values, *batch.mutable_price());
    EncodeColumn(results.methods, *batch.mutable_method(), 0);
    const std::array greeks = {batch.mutable_delta(), batch.mutable_gamma(), batch.mutable_theta(),
                               batch.mutable_vega(), batch.mutable_rho()};
    for (size_t i = 0; i < greeks.size(); ++i) EncodeColumn(results.greeks[i], *greeks[i]);
    EncodeColumn(results.exercise_now, *batch.mutable_exercise_now(), 0);
  }

  pricing::PricerSettings settings_;
};

class ImpliedVolPart final : public BookPart<v1::ImpliedVolStreamResponse, pricing::ImpliedSolver> {
 public:
  using BookPart::BookPart;

 private:
  std::unique_ptr<pricing::ImpliedSolver> MakeSolver(const pricing::Book& rows) override {
    return std::make_unique<pricing::ImpliedSolver>(rows);
  }

  void EncodeResults(const pricing::Results& results) override {
    EncodeColumn(results.values, *reply().mutable_batch()->mutable_implied_volatility());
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

  const auto book = BookMessage::Read(request, "volatility", SpanOf(request->volatility()));
  if (book.ok() && settings_.tree && (*book)->has_curves())
    return InvalidField("method", v1::PricingMethod_Name(request->method()),
                        "none, as the trees take no curves");

  RowNeeds needs{
      .reply_bytes = sizeof(double) + 2 + (settings_.greeks ? sizeof(pricing::Greeks) + 1 : 0),
      .host_bytes = pricing::Pricer::kHostBytesPerRow};
  if (settings_.tree) {
    const pricing::Work work = pricing::TreeWork({.american = true, .rate = 1}, *settings_.tree);
    needs.seconds = work.cost / options().Rate(*work.kernel);
  }
  if (!settings_.tree || settings_.greeks)
    needs.seconds +=
        (settings_.greeks ? 4 : 1) * kSlowGridCost / options().Rate(pricing::kSlowGrid);
  return Begin(book, needs);
}

std::unique_ptr<Part> PriceCodec::MakePart(std::shared_ptr<const BookMessage> book,
                                           const RowCutter::Run& run, uint64_t host_bytes) {
  return std::make_unique<PricePart>(std::move(book), run, host_bytes, *options().device,
                                     settings_);
}

absl::Status ImpliedVolCodec::Take(std::shared_ptr<const Request> request) {
  return Begin(BookMessage::Read(request, "price", SpanOf(request->price())),
               {.reply_bytes = sizeof(double) + 1,
                .host_bytes = pricing::ImpliedSolver::kHostBytesPerRow,
                .seconds = kSlowGridCost / options().Rate(pricing::kSlowGrid)});
}

std::unique_ptr<Part> ImpliedVolCodec::MakePart(std::shared_ptr<const BookMessage> book,
                                                const RowCutter::Run& run, uint64_t host_bytes) {
  return std::make_unique<ImpliedVolPart>(std::move(book), run, host_bytes, *options().device);
}

}  // namespace warpcalc::server
