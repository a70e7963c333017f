#include "gpu/bigint/decimal_jobs.h"

#include "gpu/bigint/row_class.h"
#include "gpu/bigint/text.h"

namespace warpcalc::bigint {

double DecimalJobs::EstimateSeconds(uint64_t digits, DeviceKind device) {
  const Header header{0, {static_cast<uint32_t>(MostBitsOfDigits(digits))}};
  return SecondsOfRow(VariantFor(Routine::kToDecimal, header), header, device);
}

uint32_t DecimalJobs::Read(std::string_view digits) {
  return Add(Routine::kFromDecimal, {false, std::as_bytes(std::span(digits))});
}

uint32_t DecimalJobs::Print(const Integer& value) { return Add(Routine::kToDecimal, value); }

Jobs DecimalJobs::jobs() {
  Jobs jobs;
  for (auto& [variant, job] : jobs_) jobs.push_back(&job);
  return jobs;
}

std::string_view DecimalJobs::digits(uint32_t number) const {
  const std::vector<std::byte>& bytes = conversions_[number].result;
  const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  return text.substr(std::min(text.find_first_not_of('0'), text.size() - 1));
}

uint32_t DecimalJobs::Add(Routine routine, const Integer& operand) {
  const auto number = static_cast<uint32_t>(conversions_.size());
  const Header header = Arguments{{operand}}.header();
  const uint32_t variant = VariantFor(routine, header);
  ClassJob& job = jobs_.try_emplace(variant, static_cast<RowStore&>(*this), variant).first->second;
  job.Add(number, header);
  conversions_.push_back({operand, std::vector<std::byte>(job.format().results[0] * kWordBytes)});
  return number;
}

}  // namespace warpcalc::bigint
