// Sample requests for the contract suite. A workload joins it by adding to AllSampleKinds.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "gpu/engine/job.h"

namespace warpcalc::testing {

class Sample {
 public:
  virtual ~Sample() = default;
  // The first task's jobs, until More is called.
  virtual Jobs jobs() = 0;
  // The next task's, once those have run.
  virtual Jobs More() { return {}; }
  // Once the jobs have run: everything a caller would see, as bytes.
  virtual std::string Result() = 0;
};

struct SampleKind {
  std::string name;
  // The same `size` gives the same request. Size 1 is tiny, and 1000 spans many small slices.
  std::function<std::unique_ptr<Sample>(uint32_t size)> make;
};

std::vector<SampleKind> AllSampleKinds();

}  // namespace warpcalc::testing
