// Where the grid's nodes and steps go.
//
// The option's life is cut into spans, each with a uniform grid of its own. Spans end at ex-dates,
// and are cut again where the steps must shorten: towards today, and after a kink. The step is
// chosen in advance from the errors that it causes, and the spacing follows from it: with
// spacing^2 = 3 volatility^2 step, the explicit scheme is of fourth order.
//
// Money is in strikes. A node's place is sign * log(its spot / today's spot), with a sign of 1 for
// a put and -1 for a call, so that exercise is always at the low end.
#pragma once

#include "gpu/core/warp.h"
#include "gpu/pricing/grid/arithmetic.h"
#include "gpu/pricing/grid/range.h"

namespace warpcalc::pricing::grid {

enum class Aim : uint8_t {
  kPrice,
  kGreeks,
  // For a put whose vega and rho turn on when it is exercised: the steps are a quarter as long.
  kFineGreeks,
  // For a spot beside the exercise boundary or a kink: the same, and the spans shrink towards today
  // until the nodes are 0.0005% apart.
  kSharpGreeks,
};

// The logarithm of what is left of the spot after its first i dividends, grown back to today. There
// is one for a path that stays as low as the spot is likely to get, for the middle path, and for a
// high one.
struct NetSpots {
  float low[kMostDividends + 1];
  float middle[kMostDividends + 1];
  float high[kMostDividends + 1];
};

template <class Real>
struct Span {
  double start;
  double end;
  Real dividend;  // at its end; 0 if there is none
  Real spacing;
  int steps;
  int nodes;  // whole warps of them; 0 if the span needs too many
  int today;  // the node at today's spot, which may lie beyond either end
  bool at_expiry;
  bool kinked;  // its end has a corner: the strike, or where a call is exercised before an ex-date
  bool waits;   // a put is not exercised in it, as the next dividend outweighs the interest
  bool on_floor;  // a put's nodes reach down to where a dividend takes the whole spot
  bool starts_at_ex_date;
};

// Hands out the spans, from expiry back to today, for an option that Suits the grid.
template <class Real>
class Plan {
 public:
  // Call FindNetSpots for each count from 0 to the number of dividends before the first Next.
  // The nodes serve every spot whose place is from 0 to `width`.
  WARPCALC_HD Plan(const Option& o, const Outlook& outlook, Aim aim, float width, NetSpots& net)
      : o_(o),
        outlook_(outlook),
        net_(net),
        aim_(aim),
        sign_(o.call ? -1 : 1),
        width_(width),
        farthest_(std::exp(sign_ * width)),
        strike_(-sign_ * std::log(outlook.moneyness)),
        perpetual_(strike_ - PerpetualDepth()),
        floor_(Floor()),
        paid_(static_cast<int>(o.dividends.size())),
        end_(o.expiry_years),
        kink_(o.expiry_years) {
    // The last half minute would need a grid too fine for floats, and makes no difference.
    if (paid_ > 0 && o.dividends.back().years > end_ - 1e-6) dividend_ = Amount(--paid_);
    if (o.american && o.call) dividend_ = 0;  // it is exercised first
  }

  WARPCALC_HD void FindNetSpots(int count) const {
    const float per_spot = 1 / static_cast<float>(o_.spot);
    float low = std::min(farthest_, 1.0F);
    float middle = farthest_;
    float high = std::max(farthest_, 1.0F);
    WARPCALC_NO_UNROLL
    for (const Dividend& dividend : o_.dividends.first(count)) {
      const auto years = static_cast<float>(dividend.years);
      const float share = static_cast<float>(dividend.amount) * per_spot;
      const float spread = kReach * outlook_.volatility * std::sqrt(years);
      low -= share * std::exp(spread - outlook_.least_drift * years);
      middle -= share * std::exp(-MeanDrift() * years);
      high -= share * std::exp(-spread - outlook_.most_drift * years);
    }
    net_.low[count] = std::log(std::max(low, 1e-30F));
    net_.middle[count] = std::log(std::max(middle, 1e-30F));
    net_.high[count] = std::log(std::max(high, 1e-30F));
  }

  WARPCALC_HD Span<Real> Next() {
    const double ex_date = ExDate(paid_ - 1);
    const auto dividend = static_cast<float>(dividend_);
    Span<Real> span{.start = ex_date, .end = end_, .dividend = dividend_};
    span.at_expiry = end_ == o_.expiry_years;
    span.kinked = span.at_expiry || (o_.american && o_.call && dividend > 0);
    ahead_ += dividend;
    if (!o_.call && dividend > 0) {
      const float lost = static_cast<float>(outlook_.yields.most) * outlook_.moneyness * farthest_;
      waits_from_ = end_ - dividend / (outlook_.gain * (1 + dividend) + 1e-30F);
      waits_at_spot_ = end_ - dividend / (Positive(outlook_.gain - lost) * (1 + dividend) + 1e-30F);
      on_verge_ |= paid_ > 0 && std::fabs(waits_at_spot_ - ex_date) < 0.05 * (end_ - ex_date);
    }

    const float step = ChooseStep(span);
    const bool fine = aim_ >= Aim::kFineGreeks && outlook_.variance * end_ > 3e-5;
    // A short span far ahead counts for little, and may have longer steps if its nodes do not fit.
    const int most = span.start > 0.95 * span.end ? 8 : 4;
    WARPCALC_NO_UNROLL
    for (int quarters = fine ? 1 : 4; quarters <= most && span.nodes == 0; quarters *= 2)
      Divide(span, step * static_cast<float>(quarters) / 4);

    span.starts_at_ex_date = paid_ > 0 && span.start == ex_date;
    if (span.kinked) kink_ = end_;
    dividend_ = span.starts_at_ex_date ? Amount(--paid_) : 0;
    end_ = span.start;
    return span;
  }

  // Whether a put's dividend, in the spans so far, nearly cancels the interest since the one
  // before.
  WARPCALC_HD bool on_verge() const { return on_verge_; }

 private:
  // The nodes reach so many deviations from today's spot, and from its bridge to the strike.
  static constexpr float kReach = 4.4F;
  static constexpr float kBridge = 4.7F;

  WARPCALC_HD Real Amount(int index) const {
    return static_cast<Real>(o_.dividends[index].amount) / static_cast<Real>(o_.strike);
  }

  // The Greeks of an ex-date within a third of a second would be lost in rounding.
  WARPCALC_HD double ExDate(int index) const {
    if (index < 0) return 0;
    return std::fmax(o_.dividends[index].years, aim_ == Aim::kPrice ? 1e-14 : 1e-8);
  }

  // How far below the strike the option would be exercised even if it never expired.
  WARPCALC_HD float PerpetualDepth() const {
    const auto earned = static_cast<float>(o_.call ? outlook_.yields.least : outlook_.rates.least);
    if (!o_.american || earned < 1e-4F) return 1e30F;
    const auto lost = static_cast<float>(o_.call ? outlook_.rates.most : outlook_.yields.most);
    const float drift = earned - lost - outlook_.variance / 2;
    const float root = std::sqrt(drift * drift + 2 * earned * outlook_.variance);
    return std::log(1 + (root - drift) / (2 * earned));
  }

  // Below this logarithm of the spot, the value is so nearly linear that it needs no nodes.
  WARPCALC_HD float Floor() const {
    const auto spot = static_cast<float>(o_.spot);
    float least = std::min(spot, static_cast<float>(o_.strike)) / 100;
    float longest = 0;
    float last = 0;
    for (const Dividend& dividend : o_.dividends) {
      least = std::min(least, static_cast<float>(dividend.amount));
      longest = std::max(longest, static_cast<float>(dividend.years) - last);
      last = static_cast<float>(dividend.years);
    }
    return std::log(0.3F * std::max(least / spot, 1e-4F)) -
           outlook_.volatility * std::sqrt(longest);
  }

  WARPCALC_HD float MeanDrift() const { return (outlook_.least_drift + outlook_.most_drift) / 2; }

  // The longest step that the span can take. It may start the span later, and leave the rest of the
  // time to others.
  WARPCALC_HD float ChooseStep(Span<Real>& span) const {
    const bool for_price = aim_ == Aim::kPrice;
    const auto end = static_cast<float>(span.end);
    // Just before a put starts to wait, its boundary moves fast, and the Greeks need a span there.
    const bool paying_put = !o_.call && !o_.dividends.empty() && strike_ > 0;
    const bool deep_put = paying_put && strike_ > 0.15F;
    const double length = span.end - span.start;
    const double least = span.start == 0 ? 0 : deep_put ? o_.expiry_years / 6000 : length / 4;
    if (const double before = waits_from_ - span.start;
        !for_price && before > least && before < 0.9 * length) {
      span.start = waits_from_;
    }
    span.waits = span.start >= waits_from_;
    const float gain = span.waits ? 0 : outlook_.gain;

    // As seen from today, a kink or the jump in gamma at the boundary must be many nodes wide.
    const bool has_boundary = outlook_.gain > 0;
    const float seen =
        span.kinked || (has_boundary && !for_price) ? end : static_cast<float>(kink_);
    float step = std::min(seen / (for_price ? 147.0F : 200.0F), outlook_.LongestStep());
    if (has_boundary) step = std::min(step, end / 50);

    const float carry = for_price ? Outlook::MostCarry(o_) : 2 * Outlook::MostCarry(o_);
    if (gain * step > carry) step = carry / gain;
    if (for_price && !o_.call && ahead_ > 0 && strike_ > 0 && gain > 0)
      step = std::min(step, ShareOfCarry(span, step) * carry / gain);
    if (!for_price && paying_put && has_boundary) step = StepForPut(span, step, deep_put);
    // The boundary leaves a kink as the root of time, and the first steps lose a carry at the nodes
    // that it passes. Those hold about sqrt(step / end) of the spot's distribution. A span that
    // waits has a like error, though far smaller, from the jump in gamma that it inherits.
    const float most = span.waits ? 0.8F * carry : carry / 50;
    if (const float lost = span.waits ? outlook_.gain : gain;
        (span.kinked || span.waits) && lost * step * std::sqrt(step / end) > most) {
      step = std::cbrt(end * (most / lost) * (most / lost));
    }

    // Today's results come from a few nodes, which may lie beside the boundary.
    if (span.start < span.end / 6) {
      const float today = for_price && strike_ > 0 ? 1e-5F : carry;
      const bool shrinks = for_price ? gain * step > today && gain * end > 100 * today
                           : aim_ != Aim::kSharpGreeks
                               ? has_boundary && span.start > 0
                               : has_boundary && outlook_.variance * step > 1e-11F;
      if (shrinks) {
        span.start = span.end / 4;
      } else if (gain * step > today) {
        step = today / gain;
      }
    }

    // The nodes must resolve what is left of a later kink, and at the span's start, its own.
    if (const auto age = static_cast<float>(kink_ - span.end); !span.at_expiry && step > age / 12) {
      step = age / 12;
      if (kink_ - span.start > 12 * age) span.start = kink_ - 8 * age;
    }
    if (!span.kinked) return step;
    return std::min(step,
                    static_cast<float>(span.end - span.start) / (span.at_expiry ? 40.0F : 12.0F));
  }

  // A put's boundary returns before every ex-date, and each return adds an error. It is largest if
  // the interest only just outweighs the dividend, so that exercise pays for just a few steps.
  WARPCALC_HD float ShareOfCarry(const Span<Real>& span, float step) const {
    const float share = std::sqrt(9 / static_cast<float>(o_.dividends.size()));
    const bool brief = span.start > 0 && waits_at_spot_ < span.start + 12 * step;
    return std::min(share, 1.0F) * (brief ? 0.4F : 1);
  }

  // Vega and rho of a put in the money turn on when it is exercised. They need several steps in the
  // time after an ex-date for which exercise pays, and short steps if a deep put's spot moves
  // little.
  WARPCALC_HD float StepForPut(const Span<Real>& span, float step, bool deep) const {
    if (deep) step *= std::clamp(outlook_.variance / (0.25F * 0.25F), 0.3F, 1.0F);
    if (span.waits || span.start == 0) return step;
    const double pays = std::fabs(waits_at_spot_ - span.start);
    const double wanted =
        deep ? std::fmax(pays / 8, o_.expiry_years / 6000) : std::fmax(pays / 4, step / 3);
    return std::min(step, static_cast<float>(wanted));
  }

  // The nodes go where the spot can be. On the high side, they go only where it can also return to
  // the strike.
  WARPCALC_HD void Divide(Span<Real>& span, float step) const {
    const auto length = static_cast<Real>(span.end - span.start);
    span.steps = static_cast<int>(std::ceil(std::min(static_cast<float>(length) / step, 1e6F)));
    span.spacing = static_cast<Real>(o_.volatility) * std::sqrt(3 * length / span.steps);

    const auto start = static_cast<float>(span.start);
    const auto end = static_cast<float>(span.end);
    const auto left = static_cast<float>(o_.expiry_years - span.start);
    const auto spacing = static_cast<float>(span.spacing);
    const float lowest =
        std::max(floor_, net_.low[paid_] - Furthest(-outlook_.least_drift, start, end));
    const float highest =
        std::max(floor_, net_.high[paid_] + Furthest(outlook_.most_drift, start, end));
    const float centre =
        std::max(sign_ * std::max(floor_, net_.middle[paid_] + MeanDrift() * start),
                 sign_ * std::max(floor_, net_.middle[paid_] + MeanDrift() * end));
    const float inward = o_.call ? outlook_.most_drift + outlook_.variance : -outlook_.least_drift;
    const float strike =
        strike_ + (o_.call ? 0 : std::log(1 + ahead_)) + std::max(inward, 0.0F) * left;
    const float share = end / (end + left);
    const float bridge = std::max(centre + (strike - centre) * share, strike) +
                         kBridge * outlook_.volatility * std::sqrt(share * left);
    float high = std::min(o_.call ? -lowest : highest, bridge);
    float low = o_.call ? -highest : lowest;
    if (o_.call || ahead_ == 0) low = std::max(low, perpetual_ - 4 * spacing);
    low = std::min(low, high);
    if (span.start == 0) {
      low = std::min(low, -8 * spacing);
      high = std::max(high, width_ + 8 * spacing);
    }

    const float needed = (high - low) / spacing + 2;
    if (needed < kMostNodes) {
      span.nodes = NodesFor(static_cast<int>(needed) + 1);
      span.on_floor = !o_.call && low == floor_;
      high += (static_cast<float>(span.nodes) - needed) / 2 * spacing;
    } else if (span.at_expiry && span.start > 0 && ahead_ == 0 &&
               kMostNodes * spacing > 25 * outlook_.volatility * std::sqrt(left)) {
      span.nodes = kMostNodes;  // so near expiry, the values below them lie on a straight line
    }
    span.today = span.nodes - 1 - static_cast<int>(std::ceil(high / spacing));
  }

  // The most that a logarithm with this drift is likely to have risen, at any time in a span.
  WARPCALC_HD float Furthest(float drift, float start, float end) const {
    const float spread = kReach * outlook_.volatility;
    const float turn = drift < 0 ? spread * spread / (4 * drift * drift) : end;
    const float years = std::min(std::max(turn, start), end);
    return drift * years + spread * std::sqrt(years);
  }

  // The kernel has code for 2 to 6, 8, 12 and 16 nodes a lane.
  WARPCALC_HD static int NodesFor(int needed) {
    const int each = std::max((needed + kWarpSize - 1) / kWarpSize, 2);
    return kWarpSize * (each <= 6 ? each : (each + 3) / 4 * 4);
  }

  const Option& o_;
  Outlook outlook_;
  NetSpots& net_;
  Aim aim_;
  float sign_;
  float width_;
  float farthest_;  // the spot at that place, over today's
  float strike_;    // places
  float perpetual_;
  float floor_;

  // Of the next span.
  int paid_;  // the dividends before it
  double end_;
  double kink_;  // the first after its end, or expiry
  // From when a put waits for its next dividend: at any spot, and at today's.
  double waits_from_ = 1e30;
  double waits_at_spot_ = 1e30;
  bool on_verge_ = false;
  Real dividend_ = 0;
  float ahead_ = 0;  // the dividends from its end on
};

}  // namespace warpcalc::pricing::grid
