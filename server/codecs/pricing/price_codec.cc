#include <cmath>

#include "absl/strings/str_cat.h"
#include "gpu/pricing/kernels.h"
#include "server/codecs/pricing/book_codec.h"
#include "server/codecs/workloads.h"

namespace warpcalc::server {
namespace {

class PricePart final : public BookPart<v1::PriceStreamResponse, pricing::Pricer> {
 public:
  PricePart(BookRun run, const pricing::PricerSettings& settings)
      : BookPart(std::move(run)), settings_(settings) {}

 private:
  std::unique_ptr<pricing::Pricer> MakeSolver(const pricing::BookView& rows) override {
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

absl::StatusOr<pricing::PricerSettings> SettingsOf(const v1::PriceRequest& request) {
  if (request.method() < 0 || request.method() > v1::PRICING_METHOD_SMOOTH) {
    return InvalidField("method", absl::StrCat(request.method()),
                        "PRICING_METHOD_CRR, PRICING_METHOD_LR, PRICING_METHOD_SMOOTH or none");
  }
  uint32_t steps = request.has_steps() ? request.steps() : pricing::kDefaultSteps;
  WARPCALC_RETURN_IF_ERROR(CheckCount("steps", steps, 1, pricing::kMaxSteps));
  pricing::PricerSettings settings{.greeks = request.greeks()};
  if (request.method() == v1::PRICING_METHOD_LR) steps |= 1;
  if (request.method() != v1::PRICING_METHOD_UNSPECIFIED) {
    settings.tree = {static_cast<pricing::TreeKind>(request.method() - 1), static_cast<int>(steps)};
  }
  return settings;
}

class PriceCodec final : public BookCodec<v1::PriceStreamRequest> {
 public:
  using BookCodec::BookCodec;

 private:
  absl::Status Take(std::shared_ptr<const Request> request) override;
  std::unique_ptr<Part> MakePart(BookRun run) override {
    return std::make_unique<PricePart>(std::move(run), settings_);
  }

  pricing::PricerSettings settings_;
};

absl::Status PriceCodec::Take(std::shared_ptr<const Request> request) {
  const absl::StatusOr<pricing::PricerSettings> settings = SettingsOf(*request);
  if (!settings.ok()) return settings.status();
  settings_ = *settings;

  const auto book = BookMessage::Read(request, "volatility", request->volatility());
  if (book.ok() && settings_.tree && (*book)->has_curves())
    return InvalidField("method", v1::PricingMethod_Name(request->method()),
                        "none, as the trees take no curves");
  if (book.ok() && settings_.tree && !pricing::IsLognormal((*book)->book().model)) {
    return InvalidField(
        "method", v1::PricingMethod_Name(request->method()),
        absl::StrCat("none, as ", v1::Model_Name(request->model()), " has no trees"));
  }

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

absl::Status TestModels(SelfTest& test) {
  using pricing::Option;
  // At the money, Black's price is the discounted future times erf(deviation / sqrt(8)), and
  // Bachelier's is the discounted deviation over the root of two pi. Heston's is from Lewis.
  const pricing::OwnedBook black76(std::array{Option{false, true, 100, 100, 0.05, 0, 0.2, 1}},
                                   pricing::Model::kBlack76);
  const pricing::OwnedBook bachelier(std::array{Option{false, true, -5, -5, 0.05, 0, 20, 1}},
                                     pricing::Model::kBachelier);
  const pricing::OwnedBook heston(std::array{Option{false, true, 100, 100, 0.01, 0.02, 0, 1}},
                                  std::array{pricing::Heston{0.04, 4, 0.25, 1, -0.5}});
  for (const auto& [book, price] :
       {std::pair{&black76, 7.577082}, {&bachelier, 7.589713}, {&heston, 16.070155}}) {
    pricing::Pricer pricer(book->book(), {.greeks = true});
    WARPCALC_RETURN_IF_ERROR(test.Finish(pricer));
    WARPCALC_RETURN_IF_ERROR(SelfTest::Expect(
        std::fabs(pricer.results().values[0] - price) < 1e-5,
        absl::StrCat("price under ", v1::Model_Name(ModelOnWire(book->book().model)))));
  }
  return absl::OkStatus();
}

absl::Status TestPrices(SelfTest& test) {
  static constexpr pricing::Dividend kDividend{27.0 / 365, 40};
  // For the formula, the boundary, the grid and, with so low a volatility, the slow grid.
  const std::vector<pricing::Option> options = {
      {false, false, 100, 100, 0.05, 0, 0.2, 1},
      {true, false, 100, 100, 0.05, 0, 0.2, 1},
      {true, true, 2900, 2800, 0, 0, 0.2, 28.0 / 365, {&kDividend, 1}},
      {false, false, 140, 100, 0, 0, 0.01, 27.0 / 365, {&kDividend, 1}}};
  const std::vector<double> prices = {5.573526, 6.090371, 124.3031, 0.151905};
  const pricing::OwnedBook all(options);
  const pricing::BookView plain = all.book().Rows(0, 2);

  pricing::Pricer by_auto(all.book(), {.greeks = true});
  pricing::Pricer by_tree(plain, {pricing::TreeSettings{pricing::TreeKind::kSmooth, 512}});
  for (pricing::Pricer* pricer : {&by_auto, &by_tree}) {
    WARPCALC_RETURN_IF_ERROR(test.Finish(*pricer));
    const std::vector<double>& got = pricer->results().values;
    for (size_t row = 0; row < got.size(); ++row)
      WARPCALC_RETURN_IF_ERROR(SelfTest::Expect(std::fabs(got[row] - prices[row]) < 1e-3, "price"));
  }
  return TestModels(test);
}

void SetLimits(const DeviceInfo& /*device*/, v1::Limits& limits) {
  limits.set_tree_steps(pricing::kMaxSteps);
  limits.set_dividends(pricing::kMaxDividends);
  limits.set_curve_points(pricing::kMaxCurvePoints);
}

}  // namespace

Workload PriceWorkload() {
  return {.name = "price",
          .method = "Price",
          .stream = Messages::kManyEachWay,
          .kernels = {&pricing::kEuropeanTree, &pricing::kAmericanTree, &pricing::kFormula,
                      &pricing::kBoundary, &pricing::kGrid, &pricing::kSlowGrid,
                      &pricing::kBachelier, &pricing::kHeston},
          .new_codec = NewCodec<PriceCodec>,
          .self_test = TestPrices,
          .set_limits = SetLimits};
}

}  // namespace warpcalc::server
