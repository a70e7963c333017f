#include "gpu/pi/run.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "gpu/pi/kernels.h"

namespace warpcalc::pi {

const Kernel& KernelOf(Method method) { return method == Method::kSobol ? kSobol : kPlain; }

// Plain sampling's constant is 1.96 times the deviation of a sample. Sobol's is measured.
double SamplesFor(Method method, double error) {
  return method == Method::kSobol ? std::pow(8.3 / error, 4.0 / 3) : std::pow(3.219 / error, 2);
}

// From 4,096 on: each power of two for Sobol, whose points are best spread there, and four counts
// to each doubling for plain sampling.
uint64_t NextTest(Method method, uint64_t samples) {
  constexpr uint64_t kFirst = 4096;
  if (samples < kFirst) return kFirst;
  const uint64_t step = std::bit_floor(samples) / (method == Method::kSobol ? 1 : 4);
  return AddSizes(samples / step * step, step);
}

Run::Run(Method method, const Samples& samples, std::optional<double> target_error)
    : method_(method), samples_(samples), target_error_(target_error) {
  if (method == Method::kSobol) scrambles_ = std::make_unique<Scrambles>(ScramblesOf(samples.seed));
}

bool Run::Resume(const Tally& counted, std::span<const uint64_t> replicate_hits) {
  if (counted.samples == 0) return counted.hits == 0;
  if (counted.samples - 1 > samples_.last - samples_.first || counted.hits > counted.samples ||
      replicate_hits.size() != replicates().size())
    return false;
  const uint64_t last = samples_.first + (counted.samples - 1);
  uint64_t hits = 0;
  for (uint32_t i = 0; i < replicate_hits.size(); ++i) {
    replicates_[i] = {replicate_hits[i], PointAfter(last, i) - PointFrom(samples_.first, i)};
    if (replicates_[i].hits > replicates_[i].samples) return false;
    hits += replicate_hits[i];
  }
  total_ = counted;
  TestTarget();
  return method_ == Method::kPlain || hits == counted.hits;
}

Jobs Run::NextJobs(uint64_t until) {
  if (counting_ > 0) TakeIn();
  if (is_complete() || total_.samples >= until) return {};
  const uint64_t first = samples_.first + total_.samples;
  counting_ = std::min(samples_.last - first + 1,
                       std::min(until, CheckAfter(total_.samples)) - total_.samples);
  const Samples next{samples_.seed, first, first + (counting_ - 1)};
  if (method_ == Method::kSobol) return {&sobol_.emplace(*scrambles_, next)};
  return {&plain_.emplace(next)};
}

std::span<const Tally> Run::replicates() const {
  return std::span(replicates_).first(method_ == Method::kSobol ? kReplicates : 0);
}

Estimate Run::estimate() const {
  return method_ == Method::kSobol ? EstimateFromReplicates(replicates_)
                                   : EstimateFromHits(total_.hits, total_.samples);
}

void Run::TakeIn() {
  total_.samples += std::exchange(counting_, 0);
  if (plain_) total_.hits += plain_->hits();
  for (uint32_t i = 0; sobol_ && i < kReplicates; ++i) {
    const Tally tally = sobol_->tally(i);
    replicates_[i] = {replicates_[i].hits + tally.hits, replicates_[i].samples + tally.samples};
    total_.hits += tally.hits;
  }
  TestTarget();
}

void Run::TestTarget() {
  reached_target_ = target_error_ && total_.samples == CheckAfter(total_.samples - 1) &&
                    estimate().half_width() <= *target_error_;
}

uint64_t Run::CheckAfter(uint64_t samples) const {
  return target_error_ ? NextTest(method_, samples) : kTooLarge;
}

}  // namespace warpcalc::pi
