// The CPU device runs a plan's threads in a loop, and leaves its products to GMP.
#include <gmpxx.h>

#include "gpu/bigint/huge/dispatch.h"
#include "gpu/bigint/huge/launch.h"
#include "gpu/bigint/kernels.h"

namespace warpcalc::bigint {
namespace {

constexpr Fields kFields = MakeFields();

void Read(const Number& x, const Item& item, mpz_class& value) {
  const mp_size_t count = x.size() / 2 + 1;
  mp_limb_t* const limbs = mpz_limbs_write(value.get_mpz_t(), count);
  for (uint32_t i = 0; i < count; ++i)
    limbs[i] = uint64_t{x.Word(item, 2 * i + 1)} << 32 | x.Word(item, 2 * i);
  mpz_limbs_finish(value.get_mpz_t(), count);
}

void MultiplyWithGmp(const Step& step, const RowMemory& row) {
  mpz_class x;
  mpz_class y;
  mpz_class product;
  for (Item item{row}; item.index < step.out.items; ++item.index) {
    Read(step.x, item, x);
    Read(step.y, item, y);
    product = x * (x == y ? x : y);  // GMP squares faster
    uint32_t* const out = step.out.Writable(item);
    for (uint32_t i = 0; i < step.out.count; ++i)
      out[i] = static_cast<uint32_t>(mpz_getlimbn(product.get_mpz_t(), i / 2) >> i % 2 * 32);
  }
}

}  // namespace

void RunPlanOnCpu(const Batch& batch) {
  const auto [format, steps] = LaunchesOf(batch);
  const RowMemory row = RowOf(batch, 0, format);  // a plan of its own shares no launch
  for (const Step& step : steps) {
    if (step.kind == StepKind::kGmpProduct) {
      MultiplyWithGmp(step, row);
      continue;
    }
    VisitKind(step.kind, [&]<StepKind kKind> {
      for (Item item{row}; item.index < step.out.items; ++item.index) {
        for (uint32_t thread = 0; thread < step.threads; ++thread)
          RunThread<kKind>(step, item, kFields, thread);
      }
    });
  }
}

}  // namespace warpcalc::bigint
