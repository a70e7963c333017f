#pragma once

#include "server/codecs/bigint/bigint_batch.h"

namespace warpcalc::server {

// The work behind the reply to a run of rows, or behind the several replies to one long row or to a
// batch gcd. Its first task reads any long decimals, and its last prints them.
class BigintPart final : public TypedPart<v1::BigintStreamResponse> {
 public:
  BigintPart(std::shared_ptr<const BigintBatch> batch, const BigintBatch::Run& run,
             const RowCutter::Run& place, const CodecOptions& options)
      : batch_(std::move(batch)), run_(run), place_(place), options_(options) {}

  uint64_t host_bytes() const override { return run_.host_bytes; }
  bool WorkOnHost() override;
  absl::StatusOr<Jobs> Prepare() override;
  Jobs Continue() override;
  absl::Status Encode(const Usage& usage) override;
  bool has_more_replies() const override {
    return answered_ < run_.rows || sent_ < held_[0].size() + held_[1].size();
  }

 private:
  enum class Stage : uint8_t { kReadingOnHost, kReadingOnDevice, kComputing, kWriting };

  absl::Status BeginComputing();
  absl::Status PrepareRows();
  absl::Status PrepareFold();
  absl::Status PrepareBatchGcd();
  absl::Status CheckValueOfFold(size_t column, uint32_t row) const;
  bigint::Values ValuesOfFold() const;
  bigint::Row RowAt(uint32_t row) const;
  bool ReadOperands(double deadline);
  bool IsLongDecimal(const bigint::Integer& value) const;
  Jobs PrintLongDecimals();
  bool WriteAnswers(double deadline);
  void Write(const bigint::Integer* value, v1::Integers& column);
  void HoldLongBytes();
  void EncodeHeldBytes();

  std::shared_ptr<const BigintBatch> batch_;
  BigintBatch::Run run_;
  RowCutter::Run place_;
  CodecOptions options_;

  Stage stage_ = Stage::kReadingOnHost;
  absl::Status refusal_;  // of operands that were read on the device
  bigint::DecimalJobs reading_;
  std::unique_ptr<bigint::Computation> computation_;
  bigint::DecimalJobs printing_;
  uint32_t printed_ = 0;   // of its conversions, which are in the order of the reply
  uint32_t answered_ = 0;  // rows in this reply and those before
  uint32_t replied_ = 0;   // rows in those before
  double conversion_seconds_ = 0;

  std::array<std::string, 2> held_;  // a result and a remainder too long for one reply
  uint64_t sent_ = 0;                // of the two, end to end
};

}  // namespace warpcalc::server
