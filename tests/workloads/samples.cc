#include "tests/workloads/samples.h"

#include <random>

#include "gpu/bigint/calculator.h"
#include "gpu/device/cpu_device.h"
#include "gpu/pi/run.h"
#include "gpu/pricing/implied/solver.h"
#include "gpu/pricing/paths/simulator.h"
#include "gpu/pricing/risk/revaluer.h"
#include "gpu/scan/job.h"
#include "tests/reference/bigint.h"
#include "tests/reference/heston.h"
#include "tests/reference/pricing.h"
#include "tests/support/rig.h"

namespace warpcalc::testing {
namespace {

template <class T>
std::string BytesOf(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

// Both styles, some bad rows, and a few with a dividend, of which some need the slow grid.
pricing::OwnedBook MixedBook(uint32_t size, bool quoted) {
  static constexpr pricing::Dividend kDividend{0.01, 1};
  std::vector<pricing::Option> book = reference::OrdinaryBook(size_t{7} * size, true, size);
  for (uint32_t row = 0; row < book.size(); ++row) {
    pricing::Option& option = book[row];
    option.american = row % 3 != 0;
    if (row % 11 == 5) option.strike = -1;
    if (row % 1000 == 3) option = {false, false, 100, 100, 0.05, 0, 0.3, 0.05, {&kDividend, 1}};
    if (row % 3000 == 2500) option = {false, false, 100, 100, 0.3, 0, 0.3, 0.05, {&kDividend, 1}};
    if (quoted) option.volatility = 8.0 + row % 5;
  }
  return pricing::OwnedBook(book);
}

// Europeans with some bad rows, under a model that is not lognormal.
pricing::OwnedBook BookUnder(pricing::Model model, uint32_t size) {
  std::mt19937_64 random(size);
  std::vector<reference::HestonOption> book(size);
  std::vector<pricing::Option> on_futures;
  for (uint32_t row = 0; row < size; ++row) {
    book[row] = reference::OrdinaryHeston(random);
    pricing::Option& o = book[row].option;
    o.american = row % 11 == 5;
    on_futures.push_back(
        {o.american, o.call, -o.spot, -o.strike, o.rate, 0, 10.0 + row % 7, o.expiry_years});
  }
  if (model == pricing::Model::kHeston) return reference::ColumnsOf(book);
  return pricing::OwnedBook(on_futures, model);
}

template <class Solver>
class BookSample final : public Sample {
 public:
  template <class... Settings>
  explicit BookSample(uint32_t size, Settings... settings)
      : BookSample(MixedBook(size, sizeof...(settings) == 0), settings...) {}

  template <class... Settings>
  explicit BookSample(pricing::OwnedBook columns, Settings... settings)
      : columns_(std::move(columns)),
        solver_(columns_.book(), settings...),
        first_(solver_.NextJobs()) {}

  Jobs jobs() override { return first_; }
  Jobs More() override { return solver_.NextJobs(); }
  std::string Result() override {
    std::string bytes = BytesOf(solver_.results().values) + BytesOf(solver_.results().statuses);
    for (const std::vector<double>& greek : solver_.results().greeks) bytes += BytesOf(greek);
    return bytes;
  }

 private:
  pricing::OwnedBook columns_;
  Solver solver_;
  Jobs first_;
};

// Its first task here is that of the tiles, so today's prices come from the CPU.
class RiskSample final : public Sample {
 public:
  explicit RiskSample(uint32_t size) : columns_(MixedBook((size + 9) / 10, false)) {
    for (uint32_t row = 0; row < columns_.book().rows; ++row)
      groups_.push_back(row % 11 == 5 ? 0 : 1 + row / 9);
    for (uint32_t i = 0; i < kScenarios; ++i) {
      spot_returns_.push_back(i < kScenarios / 2 ? -0.1 : 0.1);
      vol_shifts_.push_back(0.01 * (i % (kScenarios / 2)));
    }
    revaluer_ = std::make_unique<pricing::risk::Revaluer>(
        pricing::risk::Portfolio{.book = columns_.book(),
                                 .quantity = {std::span(spot_returns_).first(1)},
                                 .group = {groups_},
                                 .scenarios = {kScenarios, spot_returns_, vol_shifts_}},
        /*greeks=*/false, DeviceKind::kCuda);
    Rig(std::make_unique<CpuDevice>()).Run(revaluer_->NextJobs());
    first_ = revaluer_->NextJobs();
  }

  Jobs jobs() override { return first_; }
  Jobs More() override { return revaluer_->NextJobs(); }
  std::string Result() override { return BytesOf(revaluer_->results().pnl); }

 private:
  static constexpr uint32_t kScenarios = 16;  // enough for a card's job to be cut

  pricing::OwnedBook columns_;
  std::vector<uint32_t> groups_;
  std::vector<double> spot_returns_;
  std::vector<double> vol_shifts_;
  std::unique_ptr<pricing::risk::Revaluer> revaluer_;
  Jobs first_;
};

// Asians of several lengths, whose first task walks paths, or Bermudans, whose first task fits.
class SimulationSample final : public Sample {
 public:
  SimulationSample(uint32_t size, bool bermudan) : contracts_(bermudan ? 1 + size / 100 : size) {
    for (uint32_t row = 0; row < contracts_.size(); ++row) {
      contracts_[row] = {.option = {false, false, 100, 90.0 + row % 20, 0.05, 0, 0.2, 1},
                         .product = bermudan ? pricing::paths::Product::kVanilla
                                             : pricing::paths::Product::kAsianArithmetic,
                         .bermudan = bermudan,
                         .date_count = 2 + (bermudan ? 0 : row % 3)};
    }
    simulator_ = std::make_unique<pricing::paths::Simulator>(
        contracts_, pricing::paths::Settings{.paths = 64, .seed = size, .processors = 1000});
    first_ = simulator_->NextJobs();
  }

  Jobs jobs() override { return first_; }
  Jobs More() override { return simulator_->NextJobs(); }
  std::string Result() override {
    std::vector<pricing::paths::Value> prices;
    for (const auto& estimate : simulator_->results()) prices.push_back(estimate.figures[0]);
    return BytesOf(prices);
  }

 private:
  std::vector<pricing::paths::Contract> contracts_;
  std::unique_ptr<pricing::paths::Simulator> simulator_;
  Jobs first_;
};

class PiSample final : public Sample {
 public:
  // On a card a slice is never smaller than some 70 million samples, or 280 million of Sobol's.
  PiSample(uint64_t size, pi::Method method)
      : run_(method,
             {size, 65'001 * size,
              65'001 * size + (method == pi::Method::kSobol ? 601 : 151) * size * size},
             {}),
        first_(run_.NextJobs()) {}

  Jobs jobs() override { return first_; }
  Jobs More() override { return run_.NextJobs(); }
  std::string Result() override { return BytesOf(std::vector{run_.estimate()}); }

 private:
  pi::Run run_;
  Jobs first_;
};

template <class T>
class ScanSample final : public Sample {
 public:
  ScanSample(uint32_t size, const scan::Settings& settings)
      : input_(size_t{size} * 401), output_(input_.size()), scanner_(settings) {
    std::mt19937 random(size);
    for (T& item : input_) item = static_cast<T>(std::normal_distribution(0.0, 1000.0)(random));
    scanner_.Begin({.items = std::as_bytes(std::span(input_)),
                    .results = std::as_writable_bytes(std::span(output_))});
  }

  Jobs jobs() override { return {&scanner_}; }
  std::string Result() override { return BytesOf(output_); }

 private:
  std::vector<T> input_;
  std::vector<T> output_;
  scan::Scanner scanner_;
};

std::vector<reference::BigintCase> BigintCases(uint32_t size) {
  gmp_randclass random(gmp_randinit_default);
  random.seed(size);
  std::vector<reference::BigintCase> cases(size_t{9} * size);
  for (size_t i = 0; i < cases.size(); ++i) {
    const auto op = static_cast<bigint::Operation>(i % 9);
    const size_t bits = i < 4 ? 20'000 : i / 9 % 3 == 0 ? 61 : 1000;
    const mpz_class top = mpz_class(1) << (bits - 1);
    cases[i] = {op, (random.get_z_bits(bits) | top) * (op == bigint::Operation::kIsPrime ? 1 : -1),
                random.get_z_bits(30) | 1 << 30, random.get_z_bits(bits) | top | 1};
  }
  return cases;
}

class BigintSample final : public Sample {
 public:
  explicit BigintSample(uint32_t size)
      : cases_(BigintCases(size)),
        calculator_(reference::RowsOf(cases_), /*fast_fp64=*/true),
        first_(calculator_.NextJobs()) {}

  Jobs jobs() override { return first_; }
  Jobs More() override { return calculator_.NextJobs(); }
  std::string Result() override {
    std::string text;
    for (uint32_t row = 0; row < cases_.size(); ++row)
      text += reference::FromInteger(calculator_.answer(row).result).get_str(16) + ' ';
    return text;
  }

 private:
  std::vector<reference::BigintCase> cases_;
  bigint::Calculator calculator_;
  Jobs first_;
};

template <class T, class... Arguments>
SampleKind Kind(const std::string& name, Arguments... arguments) {
  return {name, [=](uint32_t size) { return std::make_unique<T>(size, arguments...); }};
}

SampleKind ModelKind(const std::string& name, pricing::Model model, uint32_t rows_per_size) {
  return {name, [=](uint32_t size) {
            return std::make_unique<BookSample<pricing::Pricer>>(
                BookUnder(model, rows_per_size * size), pricing::PricerSettings{.greeks = true});
          }};
}

}  // namespace

std::vector<SampleKind> AllSampleKinds() {
  using scan::ItemType;
  using scan::Operator;
  return {Kind<PiSample>("pi", pi::Method::kPlain),
          Kind<PiSample>("sobol", pi::Method::kSobol),
          {"crr",
           [](uint32_t size) {
             const pricing::TreeSettings tree{pricing::TreeKind::kCrr,
                                              static_cast<int>(30 + size % 41)};
             return std::make_unique<BookSample<pricing::Pricer>>(size,
                                                                  pricing::PricerSettings{tree});
           }},
          Kind<BookSample<pricing::Pricer>>("auto", pricing::PricerSettings{.greeks = true}),
          Kind<BookSample<pricing::ImpliedSolver>>("implied volatility"),
          ModelKind("bachelier", pricing::Model::kBachelier, 7),
          ModelKind("heston", pricing::Model::kHeston, 1),
          Kind<RiskSample>("risk"),
          Kind<SimulationSample>("Asians", false),
          Kind<SimulationSample>("Bermudans", true),
          Kind<ScanSample<double>>("f64 sum", scan::Settings{Operator::kSum, ItemType::kF64}),
          Kind<ScanSample<float>>("f32 exclusive sum",
                                  scan::Settings{Operator::kSum, ItemType::kF32, true}),
          Kind<ScanSample<int32_t>>("i32 max", scan::Settings{Operator::kMax, ItemType::kI32}),
          Kind<ScanSample<double>>(
              "f64 rows in reverse",
              scan::Settings{.type = ItemType::kF64, .reverse = true, .row_length = 5000}),
          Kind<BigintSample>("bigint")};
}

}  // namespace warpcalc::testing
