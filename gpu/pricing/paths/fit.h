// Fits a Bermudan's exercise rule. The first rounds walk the paths and record their offers. The
// others go back through the dates, and regress what waiting gained on each.
#pragma once

#include "gpu/pricing/paths/payoffs/bermudan.h"
#include "gpu/pricing/paths/walk.h"

namespace warpcalc::pricing::paths {

inline constexpr uint32_t kRecordingRounds = 16;
inline constexpr uint32_t kFitRounds = 2 * kRecordingRounds;

// The lower triangle of the normal equations, with their right-hand side as one more row.
inline constexpr int kFitSums = Rule::kTerms * (Rule::kTerms + 3) / 2;

// Where things lie in a unit's scratch, after its steps.
struct FitLayout {
  WARPCALC_HD FitLayout(const Run& run, uint64_t step_bytes)
      : paths(run.points * kReplicates),
        sums(run.steps() * step_bytes),
        offers(sums + sizeof(double) * kFitSums * kLanes),
        cash(offers + sizeof(Offer<float>) * paths * run.contract.dates()),
        end(cash + sizeof(float) * paths) {}

  uint32_t paths;
  uint64_t sums;    // of each lane
  uint64_t offers;  // of each path, date by date, discounted
  uint64_t cash;    // what each path gets by the rules so far, discounted
  uint64_t end;
};

template <class Model>
struct FitMemory {
  Timeline<Model> line;
  double sums[kFitSums];
  Rule rule;
};

template <class Terms>
struct Recorder : AtExpiry<Terms> {
  WARPCALC_HD Recorder(const Run& run, uint32_t paths) : AtExpiry<Terms>(run), paths(paths) {}

  template <class Step, class Path, class Chance>
  WARPCALC_HD void See(const Step& step, const Path& path, Chance /*chance*/) {
    if (step.is_date == 0) return;
    const auto [value, hint] = this->OfferOn(path);
    *next = {static_cast<float>(value * step.discount), static_cast<float>(hint)};
    next += paths;
  }

  uint32_t paths;
  Offer<float>* next = nullptr;
};

// Solves the normal equations in place, by Cholesky's method. It leaves out each term that the
// earlier ones already explain, and the later terms if there are too few paths for them.
WARPCALC_HD void SolveForWeights(double* sums, float* weights) {
  constexpr int kTerms = Rule::kTerms;
  constexpr double kPathsPerTerm = 25;
  const auto at = [&](int row, int column) -> double& {
    return sums[row * (row + 1) / 2 + column];
  };
  const double paths = at(0, 0);
  for (int j = 0; j < kTerms; ++j) {
    const double whole = at(j, j);
    for (int row = j; row <= kTerms; ++row) {
      for (int k = 0; k < j; ++k) at(row, j) -= at(row, k) * at(j, k);
    }
    const bool is_kept = at(j, j) > 1e-9 * whole && paths > kPathsPerTerm * j;
    const double factor = is_kept ? 1 / std::sqrt(at(j, j)) : 0;
    for (int row = j; row <= kTerms; ++row) at(row, j) *= factor;
  }
  for (int j = kTerms - 1; j >= 0; --j) {
    double& weight = at(kTerms, j);
    for (int row = j + 1; row < kTerms; ++row) weight -= at(row, j) * at(kTerms, row);
    weight = at(j, j) > 0 ? weight / at(j, j) : 0;
    weights[j] = static_cast<float>(weight);
  }
}

template <class Team, class Model, class Terms>
class Fitter {
 public:
  using Real = Model::Real;
  using Step = Timeline<Model>::Step;

  WARPCALC_HD static void RunRounds(const Batch& batch, const Unit& unit,
                                    FitMemory<Model>& memory) {
    memory.line.template Build<Team>(unit);
    const Fitter fitter(unit, memory);
    const uint32_t dates = memory.line.run.contract.dates();
    for (uint32_t round = batch.first_round; round < batch.end_round; ++round) {
      if (round < kRecordingRounds) {
        fitter.Record(round);
        continue;
      }
      const auto first_of = [&](uint32_t r) { return (kFitRounds - r) * dates / kRecordingRounds; };
      for (uint32_t date = first_of(round); date > first_of(round + 1);) fitter.Regress(--date);
    }
  }

 private:
  WARPCALC_HD Fitter(const Unit& unit, FitMemory<Model>& memory)
      : unit_(unit), memory_(memory), layout_(memory.line.run, sizeof(Step)) {}

  WARPCALC_HD void Record(uint32_t round) const {
    const Timeline<Model>& line = memory_.line;
    const Model start(line.run, line.terms);
    Recorder<Terms> recorder(line.run, layout_.paths);
    const uint32_t count = layout_.paths / kRecordingRounds;
    Team::ForEach(count, [&](uint32_t i) {
      const uint32_t path = round * count + i;
      const Draws<Real> draws{line.scrambles, line.run.seed, path % kReplicates,
                              path / kReplicates};
      recorder.next = unit_.Scratch<Offer<float>>(layout_.offers) + path;
      unit_.Scratch<float>(layout_.cash)[path] =
          static_cast<float>(Walk(line, unit_.Scratch<const Step>(), draws, start, recorder));
    });
  }

  WARPCALC_HD void Regress(uint32_t date) const {
    const auto* const offers =
        unit_.Scratch<const Offer<float>>(layout_.offers) + uint64_t{date} * layout_.paths;
    auto* const cash = unit_.Scratch<float>(layout_.cash);
    Rule& rule = memory_.rule;
    const auto offer_of = [&](uint32_t path) {
      return Offer<Real>{offers[path].value, offers[path].hint};
    };

    SumInTheMoney<2>(offers, [&](uint32_t path, double* sums) {
      sums[0] += 1;
      sums[1] += offers[path].value;
    });
    Team::ForEach(1, [&](int /*lane*/) {
      rule.scale = static_cast<float>(memory_.sums[1] / (memory_.sums[0] + 1)) + kTiny<float>;
    });

    SumInTheMoney<kFitSums>(offers, [&](uint32_t path, double* sums) {
      const std::array terms = TermsOfRule<Real>(offer_of(path), rule.scale);
      const double value = offers[path].value;
      const double gain = (cash[path] - value) / (value + rule.scale);
      WARPCALC_UNROLL
      for (int row = 0; row <= Rule::kTerms; ++row) {
        const double left = row < Rule::kTerms ? terms[row % Rule::kTerms] : gain;
        WARPCALC_UNROLL
        for (int column = 0; column < Rule::kTerms; ++column) {
          if (column <= row) sums[row * (row + 1) / 2 + column] += left * terms[column];
        }
      }
    });
    Team::ForEach(1, [&](int /*lane*/) {
      SolveForWeights(memory_.sums, rule.weights);
      unit_.Output<Rule>()[date] = rule;
    });

    Team::ForEach(layout_.paths, [&](uint32_t path) {
      if (SaysExercise(rule, offer_of(path))) cash[path] = offers[path].value;
    });
  }

  // Leaves so many totals in the team's memory. add(path, sums) adds one path's share.
  template <int kCount, class Function>
  WARPCALC_HD void SumInTheMoney(const Offer<float>* offers, Function add) const {
    auto* const of_lanes = unit_.Scratch<double>(layout_.sums);
    Team::ForEach(kLanes, [&](uint32_t lane) {
      double sums[kCount] = {};
      for (uint32_t path = lane; path < layout_.paths; path += kLanes) {
        if (offers[path].value > 0) add(path, sums);
      }
      WARPCALC_UNROLL
      for (int i = 0; i < kCount; ++i) of_lanes[lane * kCount + i] = sums[i];
    });
    Team::ForEach(kCount, [&](int i) {
      double total = 0;
      for (int lane = 0; lane < kLanes; ++lane) total += of_lanes[lane * kCount + i];
      memory_.sums[i] = total;
    });
  }

  const Unit& unit_;
  FitMemory<Model>& memory_;
  FitLayout layout_;
};

}  // namespace warpcalc::pricing::paths
