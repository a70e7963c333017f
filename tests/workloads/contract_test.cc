// What every workload promises on every device, however the engine cuts and merges its jobs.
#include <algorithm>
#include <deque>

#include "gpu/bigint/tree/product_tree.h"
#include "gpu/pi_digits/expansion.h"
#include "tests/reference/bigint.h"
#include "tests/support/rig.h"
#include "tests/workloads/bigint/bigint_cases.h"
#include "tests/workloads/samples.h"

namespace warpcalc::testing {
namespace {

constexpr uint32_t kLarge = 1000;
constexpr SchedulerOptions kWhole{
    .workers = 1, .device_bytes = kGiB, .staging_bytes = 16 * kMiB, .slice_seconds = 1000};
constexpr SchedulerOptions kFine{
    .workers = 3, .device_bytes = 768 * kKiB, .staging_bytes = 64 * kKiB, .slice_seconds = 2e-5};

// Declares a margin after a job's input and output, and checks that nothing touches it.
class FencedJob final : public Job {
 public:
  explicit FencedJob(Job& job) : job_(job) {}

  JobShape Shape(DeviceKind device) const override {
    JobShape shape = job_.Shape(device);
    if (!shape.input_at) shape.input.fixed += kMargin;
    if (!shape.output_at) shape.output.fixed += kMargin;
    return shape;
  }

  void Stage(Range range, std::span<std::byte> input) const override {
    std::ranges::fill(input, kPoison);
    job_.Stage(range, input.first(input.size() - kMargin));
    EXPECT_EQ(std::ranges::count(input.last(kMargin), kPoison), kMargin);
  }

  void Collect(Range range, std::span<const std::byte> output) override {
    EXPECT_EQ(std::ranges::count(output.last(kMargin), std::byte{0}), kMargin);
    job_.Collect(range, output.first(output.size() - kMargin));
  }

 private:
  static constexpr int kMargin = 512;
  static constexpr std::byte kPoison{0xFF};
  Job& job_;
};

// A chain: the more factors, the shorter they are.
class ProductSample final : public Sample {
 public:
  explicit ProductSample(uint32_t size) : factors_(size + 2) {
    gmp_randclass random(gmp_randinit_default);
    for (mpz_class& factor : factors_) factor = random.get_z_bits(100'000 / factors_.size()) | 1;
    tree_ = bigint::ProductTree::Plan(ValuesOf(factors_), {.bytes = kGiB});
    jobs_ = tree_->NextJobs();
  }

  Jobs jobs() override { return jobs_; }
  std::string Result() override {
    return reference::FromInteger(tree_->answer(0).result).get_str(16);
  }

 private:
  std::vector<mpz_class> factors_;
  std::unique_ptr<bigint::ProductTree> tree_;
  Jobs jobs_;
};

SampleKind ChainKind() {
  return {"product", [](uint32_t size) { return std::make_unique<ProductSample>(size); }};
}

// A plan of its own. The CPU device can run the card's too.
class DigitsSample final : public Sample {
 public:
  explicit DigitsSample(uint32_t size) : expansion_(size, {DeviceKind::kCuda}) {}

  Jobs jobs() override { return expansion_.jobs(); }
  std::string Result() override { return std::string(expansion_.Decimals().value()); }

 private:
  pi_digits::Expansion expansion_;
};

// Those two keep every promise but that of sharing launches.
std::vector<SampleKind> EveryKind() {
  std::vector<SampleKind> kinds = AllSampleKinds();
  kinds.push_back(ChainKind());
  kinds.push_back({"digits", [](uint32_t size) { return std::make_unique<DigitsSample>(size); }});
  return kinds;
}

class ContractTest : public DeviceTest {
 protected:
  Jobs Fenced(Sample& sample) {
    Jobs jobs;
    for (Job* job : sample.jobs()) jobs.push_back(&fences_.emplace_back(*job));
    return jobs;
  }

  static std::string Alone(Rig& rig, const SampleKind& kind, uint32_t size) {
    const std::unique_ptr<Sample> sample = kind.make(size);
    rig.Run(sample->jobs());
    return Finish(rig, *sample);
  }

  static std::string Finish(Rig& rig, Sample& sample) {
    for (Jobs jobs; !(jobs = sample.More()).empty();) rig.Run(jobs);
    return sample.Result();
  }

 private:
  std::deque<FencedJob> fences_;
};
INSTANTIATE_ON_DEVICES(ContractTest, "cpu", "fake", "cuda");

TEST_P(ContractTest, SlicedEqualsWholeWithinTheDeclaredMemory) {
  for (const SampleKind& kind : EveryKind()) {
    SCOPED_TRACE(kind.name);
    Rig whole(NewDevice(), kWhole);
    const std::unique_ptr<Sample> uncut = kind.make(kLarge);
    whole.Run(uncut->jobs());
    EXPECT_LE(whole.steps().size(), uncut->jobs().size());

    Rig fine(NewDevice(), kFine);
    const std::unique_ptr<Sample> sample = kind.make(kLarge);
    const Usage usage = fine.Run(Fenced(*sample));
    EXPECT_GT(fine.steps().size(), whole.steps().size());
    EXPECT_TRUE(Finish(fine, *sample) == Finish(whole, *uncut));
    EXPECT_GT(usage.peak_device_bytes, 0U);
    EXPECT_LE(usage.peak_device_bytes, kFine.device_bytes);
    EXPECT_EQ(fine.engine().stats().device_bytes_in_use, 0U);
  }
}

// Odd-sized jobs of every type wait side by side, and leave in shared launches.
TEST_P(ContractTest, MergedEqualsWhole) {
  constexpr uint32_t kSizes[] = {1, 23, 3, 7, 41, 43};
  Rig rig(NewDevice(), kWhole);
  const std::unique_ptr<Sample> plug = AllSampleKinds()[0].make(1);
  rig.Hold();
  std::vector<std::future<Outcome>> outcomes;
  outcomes.push_back(rig.Submit(plug->jobs()));
  rig.WaitUntilHeld();

  std::vector<std::unique_ptr<Sample>> samples;
  for (const uint32_t size : kSizes) {
    for (const SampleKind& kind : AllSampleKinds())
      outcomes.push_back(rig.Submit(Fenced(*samples.emplace_back(kind.make(size)))));
  }
  rig.Release();
  for (std::future<Outcome>& outcome : outcomes) ASSERT_OK(outcome.get().status);
  const std::vector<StepReport> steps = rig.steps();
  for (const StepReport& step : std::span(steps).subspan(1))
    EXPECT_GT(step.jobs, 1U) << step.kernel->name;

  auto sample = samples.begin();
  for (const uint32_t size : kSizes) {
    for (const SampleKind& kind : AllSampleKinds()) {
      EXPECT_TRUE(Finish(rig, **sample++) == Alone(rig, kind, size))
          << kind.name << " of size " << size;
    }
  }
}

// Their buffers do not all fit at once, so later ones get memory that earlier ones have used.
TEST_P(ContractTest, ChainsSideBySideEqualEachAlone) {
  constexpr uint32_t kSizes[] = {1, 1000, 23, 3, 500, 7, 41, 43, 2, 100, 64, 9};
  std::vector<std::unique_ptr<Sample>> samples;
  std::vector<std::future<Outcome>> outcomes;
  Rig rig(NewDevice(), kFine);
  rig.Hold();
  for (const uint32_t size : kSizes)
    outcomes.push_back(rig.Submit(Fenced(*samples.emplace_back(ChainKind().make(size)))));
  rig.Release();
  uint64_t bytes = 0;
  for (size_t i = 0; i < samples.size(); ++i) {
    const Outcome outcome = outcomes[i].get();
    ASSERT_OK(outcome.status);
    EXPECT_FALSE(outcome.usage.shared_a_launch);
    EXPECT_TRUE(samples[i]->Result() == Alone(rig, ChainKind(), kSizes[i])) << kSizes[i];
    bytes += outcome.usage.peak_device_bytes;
  }
  EXPECT_GT(bytes, ResidentShare(kFine.device_bytes));
  EXPECT_EQ(rig.engine().stats().device_bytes_in_use, 0U);
}

TEST_P(ContractTest, CancellingLeavesNothingBehind) {
  for (const SampleKind& kind : EveryKind()) {
    SCOPED_TRACE(kind.name);
    SchedulerOptions options = kFine;
    options.workers = 1;
    Rig rig(NewDevice(), options);
    const std::string before = Alone(rig, kind, 9);

    const std::unique_ptr<Sample> sample = kind.make(kLarge);
    TaskId id = 0;
    rig.Hold();
    std::future<Outcome> outcome = rig.Submit(sample->jobs(), &id);
    rig.WaitUntilHeld();
    rig.engine().Cancel(id);
    rig.Release();
    EXPECT_TRUE(absl::IsCancelled(outcome.get().status));
    EXPECT_EQ(rig.engine().stats().device_bytes_in_use, 0U);
    EXPECT_TRUE(Alone(rig, kind, 9) == before);
  }
}

}  // namespace
}  // namespace warpcalc::testing
