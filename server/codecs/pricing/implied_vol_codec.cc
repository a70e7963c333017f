#include <cmath>

#include "gpu/pricing/implied/solver.h"
#include "gpu/pricing/kernels.h"
#include "server/codecs/pricing/book_codec.h"
#include "server/codecs/workloads.h"

namespace warpcalc::server {
namespace {

class ImpliedVolPart final : public BookPart<v1::ImpliedVolStreamResponse, pricing::ImpliedSolver> {
 public:
  using BookPart::BookPart;

 private:
  std::unique_ptr<pricing::ImpliedSolver> MakeSolver(const pricing::BookView& rows) override {
    return std::make_unique<pricing::ImpliedSolver>(rows);
  }

  void EncodeResults(const pricing::Results& results) override {
    EncodeColumn(results.values, *reply().mutable_batch()->mutable_implied_volatility());
  }
};

class ImpliedVolCodec final : public BookCodec<v1::ImpliedVolStreamRequest> {
 public:
  using BookCodec::BookCodec;

 private:
  absl::Status Take(std::shared_ptr<const Request> request) override {
    if (request->model() == v1::MODEL_HESTON)
      return InvalidField("model", "MODEL_HESTON", "a model that has one volatility to find");
    return Begin(BookMessage::Read(request, "price", request->price()),
                 {.reply_bytes = sizeof(double) + 1,
                  .host_bytes = pricing::ImpliedSolver::kHostBytesPerRow,
                  .seconds = kSlowGridCost / options().Rate(pricing::kSlowGrid)});
  }

  std::unique_ptr<Part> MakePart(BookRun run) override {
    return std::make_unique<ImpliedVolPart>(std::move(run));
  }
};

// Each option has its price at a volatility of 0.2 in the place of its volatility.
absl::Status TestQuotes(SelfTest& test, pricing::Model model,
                        const std::vector<pricing::Option>& quotes) {
  const pricing::OwnedBook book(quotes, model);
  pricing::ImpliedSolver solver(book.book());
  WARPCALC_RETURN_IF_ERROR(test.Finish(solver));
  const auto is_right = [](double volatility) { return std::fabs(volatility - 0.2) < 1e-5; };
  return SelfTest::Expect(std::ranges::all_of(solver.results().values, is_right),
                          "implied volatility");
}

absl::Status TestVolatilities(SelfTest& test) {
  WARPCALC_RETURN_IF_ERROR(TestQuotes(test, pricing::Model::kBlackScholes,
                                      {{false, false, 100, 100, 0.05, 0, 5.573526, 1},
                                       {true, false, 100, 100, 0.05, 0, 6.090371, 1}}));
  // At the money, Bachelier's price is the deviation over the root of two pi.
  return TestQuotes(test, pricing::Model::kBachelier, {{false, true, -1, -1, 0, 0, 0.0797885, 1}});
}

}  // namespace

Workload ImpliedVolWorkload() {
  return {.name = "implied_vol",
          .method = "ImpliedVol",
          .stream = Messages::kManyEachWay,
          .kernels = {&pricing::kFormula, &pricing::kBoundary, &pricing::kGrid, &pricing::kSlowGrid,
                      &pricing::kBachelier},
          .new_codec = NewCodec<ImpliedVolCodec>,
          .self_test = TestVolatilities};
}

}  // namespace warpcalc::server
