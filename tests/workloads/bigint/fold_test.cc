#include "gpu/bigint/fold.h"

#include <numeric>
#include <set>

#include "gpu/bigint/kernels.h"
#include "tests/support/rig.h"
#include "tests/workloads/bigint/bigint_cases.h"

namespace warpcalc::testing {
namespace {

using bigint::Operation;
using bigint::RowStatus;

class FoldTest : public DeviceTest {};
INSTANTIATE_ON_DEVICES(FoldTest, "cpu", "cuda");

TEST_P(FoldTest, Folds) {
  HardBigints hard(7);
  for (const uint32_t count : {0, 1, 2, 3, 64, 1001}) {
    std::vector<mpz_class> values(count);
    mpz_class sum = 0;
    mpz_class product = 1;
    for (mpz_class& value : values) {
      value = hard.Signed(hard.UpTo(count == 64 ? 16384 : 300) | 1);
      sum += value;
      product *= value;
    }
    for (const mpz_class& m : {mpz_class(0), mpz_class(1), mpz_class(1000), hard.Exactly(2000)}) {
      for (const auto& [op, whole] :
           {std::pair(Operation::kAdd, sum), {Operation::kMultiply, product}}) {
        bigint::Fold fold(op, {count, [&](uint32_t i) { return reference::ViewOf(values[i]); }},
                          m == 0 ? std::nullopt : std::optional(reference::ViewOf(m)));
        RunToEnd(fold);
        EXPECT_TRUE(reference::FromInteger(fold.answer(0).result) ==
                    (m == 0 ? whole : (whole % m + m) % m))
            << count << " values modulo " << m.get_str();
      }
    }
  }
  EXPECT_EQ(bigint::Fold(Operation::kAdd, {}, bigint::Integer()).answer(0).status,
            RowStatus::kModulusNotPositive);
}

// Groups end at different levels, and the longest goes on alone as a chain.
TEST_P(FoldTest, FoldsEachGroup) {
  HardBigints hard(12);
  const std::vector<uint32_t> sizes = {0, 1, 2, 3, 0, 200, 17, 1, 0};
  Factors values(224);
  for (mpz_class& value : values) value = hard.Signed(hard.Exactly(700) + hard.UpTo(900));
  values[4] = 0;
  for (const mpz_class& m : {mpz_class(0), mpz_class(1), mpz_class(1000), hard.Exactly(2000)}) {
    for (const Operation op : {Operation::kAdd, Operation::kMultiply}) {
      bigint::Fold fold(op, ValuesOf(values),
                        m == 0 ? std::nullopt : std::optional(reference::ViewOf(m)),
                        {on_gpu() ? DeviceKind::kCuda : DeviceKind::kCpu, kGiB}, sizes);
      RunToEnd(fold);
      std::span<const mpz_class> rest = values;
      for (uint32_t group = 0; group < sizes.size(); rest = rest.subspan(sizes[group++])) {
        const std::span<const mpz_class> own = rest.first(sizes[group]);
        const mpz_class whole = op == Operation::kAdd
                                    ? std::accumulate(own.begin(), own.end(), mpz_class(0))
                                    : reference::Product(own);
        EXPECT_TRUE(reference::FromInteger(fold.answer(group).result) ==
                    (m == 0 ? whole : (whole % m + m) % m))
            << "group " << group << " modulo " << m.get_str();
      }
    }
  }
}

class ProductTest : public DeviceTest {
 protected:
  struct Way {
    absl::Status status;
    int tasks = 0;
    bool chained = false;
  };

  // Checks the product, unless the engine refuses it.
  Way Multiply(const Factors& factors, uint64_t pool, bool may_chain = true,
               uint64_t staging = kMiB) {
    Rig rig(NewDevice(), {.workers = 2, .device_bytes = pool, .staging_bytes = staging});
    bigint::Fold fold(
        Operation::kMultiply, ValuesOf(factors), std::nullopt,
        {on_gpu() ? DeviceKind::kCuda : DeviceKind::kCpu, may_chain ? ResidentShare(pool) : 0});
    Way way;
    for (Jobs jobs; way.status.ok() && !(jobs = fold.NextJobs()).empty(); ++way.tasks)
      way.status = rig.Submit(jobs).get().status;
    if (way.status.ok()) ExpectGmpsProduct(factors, fold);
    way.chained = std::ranges::count(rig.steps(), &bigint::kGather, &StepReport::kernel) > 0;
    return way;
  }
};
INSTANTIATE_ON_DEVICES(ProductTest, "fake", "cuda");

TEST_P(ProductTest, ALongOneIsOneChain) {
  HardBigints hard(9);
  std::vector<Factors> lists = hard.LongProducts();
  for (mpz_class& factor : lists.emplace_back(100'001)) factor = hard.Signed(hard.UpTo(70) | 1);
  for (mpz_class& factor : lists.emplace_back(on_gpu() ? 301 : 11)) factor = hard.Exactly(300'000);
  for (const Factors& factors : lists) {
    const Way way = Multiply(factors, kGiB);
    ASSERT_OK(way.status);
    EXPECT_TRUE(way.chained && way.tasks == 1) << factors.size();
  }
}

TEST_P(ProductTest, CopiesItsFactorsAndItsResultInWindows) {
  HardBigints hard(10);
  const Way way = Multiply({hard.Exactly(50'000), hard.Exactly(90'000), hard.Exactly(20'000)},
                           16 * kMiB, /*may_chain=*/true, /*staging=*/kKiB);
  ASSERT_OK(way.status);
  EXPECT_TRUE(way.chained);
}

// A chain would have to wait for resident memory.
TEST_P(ProductTest, AShortOneOrOneWithAZeroIsNoChain) {
  const mpz_class large = mpz_class(1) << 70'000;
  for (const Factors& factors : {Factors(30'000, 2), Factors{large, 3, 0, large}}) {
    const Way way = Multiply(factors, kGiB);
    ASSERT_OK(way.status);
    EXPECT_FALSE(way.chained);
  }
}

// Tiny factors are mostly padding on the device, so a smaller pool leaves more levels to the host.
TEST_P(ProductTest, NeedsNoLargerPoolThanWithoutAChain) {
  const Factors factors(40'000, 3);
  std::set<int> task_counts;
  uint64_t pool = 2 * kMiB;
  for (; Multiply(factors, pool, /*may_chain=*/false).status.ok(); pool -= pool / 6) {
    const Way way = Multiply(factors, pool);
    ASSERT_OK(way.status);
    task_counts.insert(way.tasks);
  }
  EXPECT_TRUE(task_counts.contains(1) && task_counts.size() > 2);
  EXPECT_TRUE(absl::IsResourceExhausted(Multiply(factors, pool).status));
}

}  // namespace
}  // namespace warpcalc::testing
