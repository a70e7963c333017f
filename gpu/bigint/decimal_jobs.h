#pragma once

#include <map>
#include <string_view>
#include <utility>
#include <vector>

#include "gpu/bigint/class_job.h"

namespace warpcalc::bigint {

// Conversions between binary and decimal that are too long for the host, as one task. They borrow
// what they convert, and ignore signs.
class DecimalJobs final : private RowStore {
 public:
  // A first guess at the time that one processor takes, either way.
  static double EstimateSeconds(uint64_t digits, DeviceKind device);
  // Of the answer, which is padded.
  static constexpr uint64_t HostBytes(uint64_t digits) { return digits + digits / 4 + kKiB; }

  DecimalJobs() = default;
  DecimalJobs(const DecimalJobs&) = delete;
  DecimalJobs& operator=(const DecimalJobs&) = delete;

  // Each returns the number by which to ask for its answer.
  uint32_t Read(std::string_view digits);
  uint32_t Print(const Integer& value);

  Jobs jobs();

  // Once the jobs have run.
  std::span<const std::byte> magnitude(uint32_t number) const {
    return conversions_[number].result;
  }
  std::vector<std::byte> TakeMagnitude(uint32_t number) {
    return std::move(conversions_[number].result);
  }
  std::string_view digits(uint32_t number) const;

 private:
  struct Conversion {
    Integer operand;
    std::vector<std::byte> result;
  };

  uint32_t Add(Routine routine, const Integer& operand);
  Arguments ArgumentsOf(uint32_t row) const override { return {{conversions_[row].operand}}; }
  std::array<std::span<std::byte>, 2> ResultsOf(uint32_t row) override {
    return {conversions_[row].result, {}};
  }

  std::vector<Conversion> conversions_;
  std::map<uint32_t, ClassJob> jobs_;  // by variant
};

}  // namespace warpcalc::bigint
