#include "gpu/bigint/row_class.h"

#include <algorithm>

#include "gpu/bigint/huge/launch.h"
#include "gpu/bigint/kernels.h"
#include "gpu/bigint/warp/size_class.h"

namespace warpcalc::bigint {
namespace {

struct RoundCost {
  const Kernel* kernel;
  double cost;
};

RoundCost CostOf(const HugeClass& size) { return {&kHuge, WorkOf(size) / RoundsOf(size)}; }

RoundCost CostOf(const SizeClass& size) {
  const double width = size.bits() / 32.0 + 2;  // the extra stands for each row's fixed costs
  const double product = width * width;
  const double division_steps = 450.0 * size.lanes;
  switch (size.routine) {
    case Routine::kAdd:
      return {&kAdd, width};
    case Routine::kMultiply:
      return {&kMultiply, product};
    case Routine::kDivide:
      return {&kDivide, 3 * product + 50 * width};
    case Routine::kModMultiply:
      return {&kModMultiply, 6 * product + 100 * width};
    case Routine::kPower:
      return {&kPower, 2 * product};
    case Routine::kFloatPower:
      return {&kPower, 1.1 * product};
    case Routine::kEvenPower:
      return {&kPower, 4 * product};
    case Routine::kGcd:
      return {&kGcd, division_steps + 20 * width};
    case Routine::kInvert:
      return {&kGcd, division_steps + 60 * width};
    case Routine::kSieve:
      return {&kPrimality, SieveLimit(size.bits()) * (2 * width + 20)};
    default:
      return {&kPrimality,
              (size.routine == Routine::kLucasTest ? 2 : 1) * (2 * product + 20 * width)};
  }
}

RoundCost CostOf(uint32_t variant) {
  return IsHuge(RoutineOf(variant)) ? CostOf(HugeClass::OfVariant(variant))
                                    : CostOf(SizeClass::OfVariant(variant));
}

}  // namespace

uint32_t VariantFor(Routine routine, const Header& header) {
  if (IsHuge(routine)) return HugeClass::For(routine, header).AsVariant();
  const bool is_power = IsPower(routine);
  const uint32_t bits = std::max({header.bits[0], header.bits[1], is_power ? 0 : header.bits[2]});
  if (bits <= kMaxWarpBits) {
    return ClassFor(routine, static_cast<int>(bits),
                    is_power ? static_cast<int>(header.bits[2]) : 0)
        .AsVariant();
  }
  const Routine huge = routine == Routine::kAdd        ? Routine::kHugeAdd
                       : routine == Routine::kMultiply ? Routine::kHugeMultiply
                       : routine == Routine::kDivide   ? Routine::kHugeDivide
                       : is_power                      ? Routine::kHugeModPower
                                                       : Routine::kHugeModMultiply;
  return HugeClass::For(huge, header).AsVariant();
}

RowFormat FormatOfVariant(uint32_t variant) {
  return IsHuge(RoutineOf(variant)) ? FormatOf(HugeClass::OfVariant(variant))
                                    : FormatOf(SizeClass::OfVariant(variant));
}

uint32_t RoundsOfRow(uint32_t variant, const Header& header) {
  return IsHuge(RoutineOf(variant)) ? RoundsOf(HugeClass::OfVariant(variant))
                                    : RoundsOf(SizeClass::OfVariant(variant), header);
}

double SecondsOfRow(uint32_t variant, const Header& header, DeviceKind device) {
  const auto [kernel, cost] = CostOf(variant);
  return cost * RoundsOfRow(variant, header) / kernel->RateOn(device);
}

JobShape ShapeOfClass(uint32_t variant, uint32_t rounds, DeviceKind device) {
  const Routine routine = RoutineOf(variant);
  const RowFormat format = FormatOfVariant(variant);
  const auto [kernel, cost] = CostOf(variant);
  // GMP cannot pause, so on the CPU one round does the work of all.
  const bool on_cpu = device == DeviceKind::kCpu;
  JobShape shape{.kernel = kernel,
                 .variant = variant,
                 .unit_cost = on_cpu ? cost * rounds : cost,
                 .input = {0, format.input() * kWordBytes},
                 .output = {0, format.output() * kWordBytes}};
  if (const Resident resident{on_cpu ? 1 : rounds, IsHuge(routine)};
      resident.rounds > 1 || resident.divisible) {
    shape.kind = resident;
  } else if (routine != Routine::kSieve && format.scratch == 0) {
    shape.kind = Direct();
  }
  if (on_cpu) return shape;
  if (IsHuge(routine)) {
    constexpr double kWordsToFillAMultiprocessor = 16384;
    // A modular power's launches are as wide as its modulus, however long its exponent is.
    const uint64_t words = std::max(
        routine == Routine::kHugeModPower ? 2 * format.output() : format.input(), format.output());
    shape.units_per_multiprocessor = kWordsToFillAMultiprocessor / static_cast<double>(words);
    shape.scratch = {0, PlanOf(HugeClass::OfVariant(variant)).scratch_words() * kWordBytes};
  } else {
    shape.units_per_multiprocessor = static_cast<double>(ThreadsPerMultiprocessor(routine)) /
                                     SizeClass::OfVariant(variant).lanes;
    shape.scratch = {0, format.scratch * kWordBytes};
  }
  return shape;
}

}  // namespace warpcalc::bigint
