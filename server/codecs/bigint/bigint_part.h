#pragma once

#include "server/codecs/bigint/bigint_batch.h"

namespace warpcalc::server {

// The work behind the reply to a run of rows, or behind the several replies to one long row.
class BigintPart final : public TypedPart<v1::BigintStreamResponse> {
 public:
  BigintPart(std::shared_ptr<const BigintBatch> batch, const BigintBatch::Run& run,
             const RowCutter::Run& place, const CodecOptions& options)
      : batch_(std::move(batch)), run_(run), place_(place), options_(options) {}

  uint64_t host_bytes() const override { return run_.host_bytes; }
  bool WorkOnHost() override;
  // GMP cannot pause in the middle of a value.
  bool is_slow() const override { return run_.conversion_seconds > 0.02; }
  absl::StatusOr<Jobs> Prepare() override;
  Jobs Continue() override { return computation_->NextJobs(); }
  absl::Status Encode(const Usage& usage) override;
  bool has_more_replies() const override { return sent_ < held_[0].size() + held_[1].size(); }

 private:
  absl::Status PrepareRows();
  absl::Status PrepareFold();
  bigint::Row RowAt(uint32_t row) const;
  bool ReadOperands(double deadline);
  bool WriteAnswers(double deadline);
  void HoldLongBytes();
  void EncodeHeldBytes();

  std::shared_ptr<const BigintBatch> batch_;
  BigintBatch::Run run_;
  RowCutter::Run place_;
  CodecOptions options_;

  std::unique_ptr<bigint::Computation> computation_;
  uint32_t answered_ = 0;  // rows in the reply
  double conversion_seconds_ = 0;

  std::array<std::string, 2> held_;  // a result and a remainder too long for one reply
  uint64_t sent_ = 0;                // of the two, end to end
};

}  // namespace warpcalc::server
