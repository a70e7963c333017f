#include <cmath>
#include <set>

#include "absl/strings/str_cat.h"
#include "gpu/pricing/risk/revaluer.h"
#include "server/codecs/pricing/book_codec.h"
#include "server/codecs/workloads.h"
#include "warpcalc/v1/risk.pb.h"

namespace warpcalc::server {
namespace {

using pricing::risk::Portfolio;
using pricing::risk::Revaluer;
using pricing::risk::Totals;

// A stream's message is cut by these alone, and not by the server's budgets as other workloads'
// are, so that every server adds up the same runs. A core's runs are short to show progress.
constexpr uint64_t kMostRunRows = 32768;
constexpr uint64_t kMostValuationsOnCuda = 1 << 22;
constexpr uint64_t kMostValuationsOnCpu = 1 << 17;

constexpr uint64_t kFailureBytes = 16;

uint64_t GroupBytes(const Portfolio& portfolio) {
  return (portfolio.scenarios.count + std::size(Totals{}.greeks) + 2) * sizeof(double);
}

absl::Status CheckShocks(const pricing::risk::Scenarios& scenarios, const std::string& name,
                         std::span<const double> shocks, double least = -HUGE_VAL) {
  const std::string field = "scenarios." + name;
  const uint64_t all = scenarios.underlyings() * scenarios.count;
  if (!shocks.empty() && shocks.size() != scenarios.count && shocks.size() != all) {
    return InvalidField(field, absl::StrCat(shocks.size(), " values"),
                        absl::StrCat("none, ", scenarios.count,
                                     " as in scenarios.count, or that many for each underlying"));
  }
  const auto bad =
      std::ranges::find_if(shocks, [&](double x) { return !std::isfinite(x) || x < least; });
  if (bad == shocks.end()) return absl::OkStatus();
  return InvalidField(absl::StrCat(field, "[", bad - shocks.begin(), "]"), absl::StrCat(*bad),
                      least == 0 ? "a finite number, 0 or more" : "a finite number");
}

absl::Status CheckScenarios(const Portfolio& portfolio) {
  const pricing::risk::Scenarios& s = portfolio.scenarios;
  WARPCALC_RETURN_IF_ERROR(CheckCount("scenarios.count", s.count, 0, pricing::risk::kMaxScenarios));
  WARPCALC_RETURN_IF_ERROR(CheckShocks(s, "spot_return", s.spot_return));
  WARPCALC_RETURN_IF_ERROR(CheckShocks(s, "vol_shift", s.vol_shift));
  WARPCALC_RETURN_IF_ERROR(CheckShocks(s, "rate_shift", s.rate_shift));
  WARPCALC_RETURN_IF_ERROR(CheckShocks(s, "days", s.days, 0));
  const uint64_t known = s.underlyings();
  const std::span<const uint32_t> named = portfolio.underlying.values;
  const auto bad = std::ranges::find_if(named, [&](uint32_t index) { return index >= known; });
  if (known == 1 || bad == named.end()) return absl::OkStatus();
  return InvalidField(absl::StrCat("underlying[", bad - named.begin(), "]"), absl::StrCat(*bad),
                      absl::StrCat("0 to ", known - 1, ", as the scenarios have"));
}

// It borrows the request and its book.
absl::StatusOr<Portfolio> ReadPortfolio(const v1::RiskRequest& r, const pricing::BookView& book) {
  if (r.options().method() != v1::PRICING_METHOD_UNSPECIFIED)
    return InvalidField("options.method", absl::StrCat(r.options().method()), "none");
  const absl::StatusOr<uint32_t> rows =
      CountRows({{"options", book.rows},
                 {"quantity", r.quantity_size()},
                 {"multiplier", r.multiplier_size(), /*required=*/false},
                 {"group", r.group_size(), /*required=*/false},
                 {"underlying", r.underlying_size(), /*required=*/false}});
  if (!rows.ok()) return rows.status();
  const v1::Scenarios& s = r.scenarios();
  const Portfolio portfolio{book.Rows(0, *rows),
                            {SpanOf(r.quantity())},
                            {SpanOf(r.multiplier())},
                            {SpanOf(r.group())},
                            {SpanOf(r.underlying())},
                            {s.count(), SpanOf(s.spot_return()), SpanOf(s.vol_shift()),
                             SpanOf(s.rate_shift()), SpanOf(s.days())}};
  WARPCALC_RETURN_IF_ERROR(CheckScenarios(portfolio));
  return portfolio;
}

// The first positions of a portfolio that fit one reply.
struct Fit {
  uint64_t rows = 0;
  uint64_t reply_bytes = 0;
};

Fit FitInReply(const Portfolio& portfolio, uint64_t most_rows, uint64_t most_bytes) {
  std::set<uint32_t> groups;
  Fit fit;
  for (; fit.rows < std::min<uint64_t>(portfolio.book.rows, most_rows); ++fit.rows) {
    const bool is_new = groups.insert(portfolio.group[fit.rows]).second;
    const uint64_t bytes = fit.reply_bytes + kFailureBytes + (is_new ? GroupBytes(portfolio) : 0);
    if (bytes > most_bytes) break;
    fit.reply_bytes = bytes;
  }
  return fit;
}

class RiskPart final : public TypedPart<v1::RiskStreamResponse> {
 public:
  RiskPart(BookRun run, const Portfolio& portfolio, bool greeks)
      : run_(std::move(run)), portfolio_(portfolio), greeks_(greeks) {}

  uint64_t host_bytes() const override { return run_.host_bytes; }

  absl::StatusOr<Jobs> Prepare() override {
    revaluer_ = std::make_unique<Revaluer>(portfolio_, greeks_, run_.device.kind);
    return revaluer_->NextJobs();
  }

  Jobs Continue() override { return revaluer_->NextJobs(); }

  absl::Status Encode(const Usage& usage) override {
    const Totals& totals = revaluer_->results();
    reply().set_first_row(run_.place.first_in_stream);
    v1::RiskResponse& batch = *reply().mutable_batch();
    batch.set_rows(portfolio_.book.rows);
    batch.mutable_group()->Add(totals.groups.begin(), totals.groups.end());
    EncodeColumn(totals.value, *batch.mutable_value());
    EncodeColumn(totals.pnl, *batch.mutable_pnl());
    const std::array greeks = {batch.mutable_delta(),     batch.mutable_gamma(),
                               batch.mutable_theta(),     batch.mutable_vega(),
                               batch.mutable_rho(),       batch.mutable_cash_delta(),
                               batch.mutable_cash_gamma()};
    for (size_t i = 0; i < greeks.size(); ++i) EncodeColumn(totals.greeks[i], *greeks[i]);
    for (const auto& [row, failure] : totals.failures) {
      v1::RiskFailure& to = *batch.add_failures();
      to.set_row(row);
      to.set_scenario(failure.scenario);
      to.set_status(static_cast<v1::PriceStatus>(static_cast<int>(failure.status) + 1));
    }
    EncodeUsage(usage, run_.device, *batch.mutable_usage());
    return absl::OkStatus();
  }

 private:
  BookRun run_;
  Portfolio portfolio_;
  bool greeks_;
  std::unique_ptr<Revaluer> revaluer_;
};

class RiskCodec final : public TypedCodec<v1::RiskStreamRequest> {
 public:
  using TypedCodec::TypedCodec;

  absl::StatusOr<std::unique_ptr<Part>> Next() override {
    if (!cutter_.has_more()) {
      book_.reset();
      return nullptr;
    }
    const Portfolio rest = portfolio_.Rows(cutter_.rest().first, cutter_.rest().count);
    const Fit fit = FitInReply(rest, MostRows(), options().reply_bytes());
    if (!options().streaming && fit.rows < rest.book.rows)
      return options().ReplyTooLarge(options().reply_bytes() + GroupBytes(rest));
    const Portfolio run = rest.Rows(0, fit.rows);
    const DeviceInfo& device = *options().device;
    const uint64_t host_bytes = Revaluer::HostBytes(run, device.kind) + 4 * fit.reply_bytes +
                                fit.rows * book_->bytes_per_row();
    return std::make_unique<RiskPart>(BookRun{book_, cutter_.Cut(fit.rows), host_bytes, device},
                                      run, greeks_);
  }

 private:
  absl::Status Take(std::shared_ptr<const Request> request) override {
    const v1::PriceRequest& given = request->options();
    if (given.model() != v1::MODEL_UNSPECIFIED && given.model() != v1::MODEL_BLACK_SCHOLES) {
      return InvalidField("options.model", absl::StrCat(given.model()),
                          "MODEL_BLACK_SCHOLES or none, as risk has no other model");
    }
    const auto book = BookMessage::Read(std::shared_ptr<const v1::PriceRequest>(request, &given),
                                        "volatility", given.volatility());
    if (!book.ok()) return book.status();
    const absl::StatusOr<Portfolio> portfolio = ReadPortfolio(*request, (*book)->book());
    if (!portfolio.ok()) return portfolio.status();
    book_ = *book;
    portfolio_ = *portfolio;
    greeks_ = given.greeks();
    cutter_.BeginMessage(portfolio_.book.rows);
    return absl::OkStatus();
  }

  uint64_t MostRows() const {
    if (!options().streaming) return kTooLarge;
    const bool on_cuda = options().device->kind == DeviceKind::kCuda;
    const uint64_t valuations = on_cuda ? kMostValuationsOnCuda : kMostValuationsOnCpu;
    static_assert(pricing::risk::kMaxScenarios < kMostValuationsOnCpu);
    return std::min(valuations / std::max(portfolio_.scenarios.count, 1U), kMostRunRows);
  }

  std::shared_ptr<const BookMessage> book_;  // which keeps the whole request
  Portfolio portfolio_;
  bool greeks_ = false;
  RowCutter cutter_;
};

// From spot 90 to 100, where the pricing self-test knows the prices, by each of the three methods.
absl::Status TestRisk(SelfTest& test) {
  static constexpr pricing::Dividend kTooSmallToMatter{0.5, 1e-9};
  const std::vector<pricing::Option> options = {
      {false, false, 90, 100, 0.05, 0, 0.2, 1},
      {true, false, 90, 100, 0.05, 0, 0.2, 1},
      {true, false, 90, 100, 0.05, 0, 0.2, 1, {&kTooSmallToMatter, 1}}};
  const std::array quantities = {1.0, 2.0, 4.0};
  const std::array returns = {-0.1, 1.0 / 9};
  const pricing::OwnedBook book(options);
  Revaluer revaluer({.book = book.book(), .quantity = {quantities}, .scenarios = {2, returns}},
                    /*greeks=*/false, test.device().kind);
  WARPCALC_RETURN_IF_ERROR(test.Finish(revaluer));
  const double shocked = revaluer.results().value[0] + revaluer.results().pnl[1];
  return SelfTest::Expect(std::fabs(shocked - (5.573526 + 6 * 6.090371)) < 3e-3, "profit and loss");
}

}  // namespace

Workload RiskWorkload() {
  return {.name = "risk",
          .method = "Risk",
          .stream = Messages::kManyEachWay,
          .kernels = {&pricing::kRisk},
          .new_codec = NewCodec<RiskCodec>,
          .self_test = TestRisk,
          .set_limits = [](const DeviceInfo& /*device*/, v1::Limits& limits) {
            limits.set_scenarios(pricing::risk::kMaxScenarios);
          }};
}

}  // namespace warpcalc::server
