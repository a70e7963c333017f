// The grid's team on the CPU: one core, with loops over the nodes that vectorise.
#pragma once

#include <array>
#include <bit>

#include "gpu/pricing/grid/solve.h"

#ifdef __SSE2__
#include <xmmintrin.h>
#endif

namespace warpcalc::pricing::grid {

// Far from the money values fade through the subnormal range, where an x86 processor crawls.
class SubnormalsFlushed {
#ifdef __SSE2__
 public:
  SubnormalsFlushed() { _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON); }
  ~SubnormalsFlushed() { _MM_SET_FLUSH_ZERO_MODE(before_); }

 private:
  uint32_t before_ = _MM_GET_FLUSH_ZERO_MODE();
#endif
};

// An array of structs of numbers, kept field by field so that loops over it vectorise.
template <class Real, class Struct>
class FieldByField {
 public:
  [[gnu::always_inline]] Struct operator[](int j) const {
    Fields fields;
    for (size_t i = 0; i < fields.size(); ++i) fields[i] = columns_[i][j];
    return std::bit_cast<Struct>(fields);
  }

  [[gnu::always_inline]] void Set(int j, const Struct& value) {
    const auto fields = std::bit_cast<Fields>(value);
    for (size_t i = 0; i < fields.size(); ++i) columns_[i][j] = fields[i];
  }

 private:
  // NOLINTNEXTLINE(bugprone-sizeof-expression): a price's node is a single field
  using Fields = std::array<Real, sizeof(Struct) / sizeof(Real)>;
  std::array<std::array<Real, kMostNodes + 16>, std::tuple_size_v<Fields>> columns_;
};

template <class Rule>
class NodesInMemory {
 public:
  using Real = Rule::Real;
  using Node = Rule::Node;

  NodesInMemory(const Motion<Real>& motion, const Nodes<Real, Node>& nodes)
      : rules_{Rule(motion, End::kLow), Rule(motion, End::kNeither), Rule(motion, End::kHigh)},
        last_(nodes.count - 1) {
    for (int j = 0; j <= last_; ++j) {
      const Rule& rule = rules_[j == 0 ? 0 : j < last_ ? 1 : 2];
      constants_.Set(j, rule.ConstantsAt(motion, nodes.payoffs[j], nodes.time_values[j]));
      values_[0].Set(j, nodes.time_values[j]);
    }
  }

  template <Exercise kExercise>
  void Run(int steps) {
    for (int step = 0; step < steps; ++step, turn_ = 1 - turn_)
      Step<kExercise>(rules_, constants_, values_[turn_], last_, values_[1 - turn_]);
  }

  Node operator[](int j) const { return values_[turn_][j]; }

 private:
  using Constants = FieldByField<Real, typename Rule::Constants>;
  using Values = FieldByField<Real, Node>;

  template <Exercise kExercise>
  [[gnu::flatten]] WARPCALC_VECTORISED static void Step(const std::array<Rule, 3>& rules,
                                                        const Constants& __restrict constants,
                                                        const Values& __restrict from, int last,
                                                        Values& __restrict to) {
    const Rule inner = rules[1];
    to.Set(0, rules[0].template Step<kExercise>(from[0], from[0], from[1], constants[0]));
    for (int j = 1; j < last; ++j)
      to.Set(j, inner.template Step<kExercise>(from[j - 1], from[j], from[j + 1], constants[j]));
    to.Set(last, rules[2].template Step<kExercise>(from[last - 1], from[last], from[last],
                                                   constants[last]));
  }

  std::array<Rule, 3> rules_;
  int last_;
  int turn_ = 0;
  Constants constants_;
  std::array<Values, 2> values_;
};

struct OneCore {
  template <class Function>
  static void Once(Function f) {
    f();
  }

  template <class Function>
  static void ForEach(int count, Function f) {
    for (int i = 0; i < count; ++i) f(i);
  }

  template <class Function>
  static int Last(int count, Function f) {
    int last = -1;
    for (int i = 0; i < count; ++i) last = f(i) ? i : last;
    return last;
  }

  static void Sync() {}

  template <class Rule, class Real, class Node>
  static void Run(const Stretch<Real>& stretch, const Nodes<Real, Node>& nodes) {
    NodesInMemory<Rule> memory(stretch.motion, nodes);
    stretch.Through([&]<Exercise kExercise>(int steps) { memory.template Run<kExercise>(steps); });
    for (int j = 0; j < nodes.count; ++j) nodes.time_values[j] = stretch.Settled(memory[j]);
  }

  template <class Rule>
  [[gnu::noinline]] Solution Solve(const Option& option, Aim aim) const {
    [[maybe_unused]] const SubnormalsFlushed flushed;
    Workspace<Rule> memory;
    return Solver<Rule, OneCore>(*this, memory).Solve(option, aim);
  }

  bool writes = true;
};

}  // namespace warpcalc::pricing::grid
