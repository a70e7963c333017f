// warpcalc-bench-quantlib: the ordinary book on one core, by `auto` and by QuantLib's QdFp engine.
#include <iostream>
#include <ql/exercise.hpp>
#include <ql/instruments/vanillaoption.hpp>
#include <ql/pricingengines/vanilla/qdfpamericanengine.hpp>
#include <ql/quotes/simplequote.hpp>
#include <ql/termstructures/volatility/equityfx/blackconstantvol.hpp>
#include <ql/termstructures/yield/flatforward.hpp>
#include <ql/time/calendars/nullcalendar.hpp>
#include <ql/time/daycounters/actual365fixed.hpp>
#include <ql/version.hpp>

#include "bench/harness.h"
#include "gpu/core/clock.h"
#include "gpu/device/cpu_device.h"
#include "gpu/pricing/model/owned_book.h"
#include "gpu/pricing/pricer.h"
#include "tests/reference/pricing.h"

namespace warpcalc::bench {
namespace {

namespace ql = QuantLib;

ql::ext::shared_ptr<ql::VanillaOption> InQuantLib(const pricing::Option& o) {
  static const auto scheme = ql::QdFpAmericanEngine::accurateScheme();
  const ql::Date today = ql::Settings::instance().evaluationDate();
  const ql::Actual365Fixed days;
  const auto curve = [&](double rate) {
    return ql::Handle<ql::YieldTermStructure>(
        ql::ext::make_shared<ql::FlatForward>(today, rate, days));
  };
  const auto process = ql::ext::make_shared<ql::BlackScholesMertonProcess>(
      ql::Handle<ql::Quote>(ql::ext::make_shared<ql::SimpleQuote>(o.spot)), curve(o.dividend_yield),
      curve(o.rate),
      ql::Handle<ql::BlackVolTermStructure>(ql::ext::make_shared<ql::BlackConstantVol>(
          today, ql::NullCalendar(), o.volatility, days)));
  auto option = ql::ext::make_shared<ql::VanillaOption>(
      ql::ext::make_shared<ql::PlainVanillaPayoff>(o.call ? ql::Option::Call : ql::Option::Put,
                                                   o.strike),
      ql::ext::make_shared<ql::AmericanExercise>(today, today + std::lround(o.expiry_years * 365)));
  option->setPricingEngine(ql::ext::make_shared<ql::QdFpAmericanEngine>(process, scheme));
  return option;
}

void Compare() {
  std::vector<pricing::Option> book = reference::OrdinaryBook(2000, true, 1);
  std::vector<ql::ext::shared_ptr<ql::VanillaOption>> theirs;
  for (pricing::Option& option : book) {
    option.expiry_years = std::round(option.expiry_years * 365) / 365;
    theirs.push_back(InQuantLib(option));
  }
  const double start = Now();
  for (const auto& option : theirs) option->NPV();
  const double their_seconds = Now() - start;

  CpuDevice device;
  const pricing::OwnedBook columns(book);
  pricing::Pricer pricer(columns.book(), {});
  const double our_seconds = Harness(device).MeasureTasks(
      [&] { return pricer.NextJobs(); },
      [&] {
        for (size_t row = 0; row < book.size(); ++row)
          Require(std::fabs(pricer.results().values[row] - theirs[row]->NPV()) < 3e-4,
                  "against QuantLib");
      });
  const auto rows = static_cast<double>(book.size());
  std::cout << device.info().name << ", one core: warpcalc " << rows / our_seconds
            << " options/s, QuantLib " << QL_VERSION << " " << rows / their_seconds << ", ratio "
            << their_seconds / our_seconds << '\n';
}

}  // namespace
}  // namespace warpcalc::bench

int main() try {
  warpcalc::bench::Compare();
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
