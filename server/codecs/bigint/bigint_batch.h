// A checked BigintRequest, and what each run of its rows will take.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "gpu/bigint/operation.h"
#include "server/codecs/bigint/integer_column.h"
#include "server/codecs/common/columns.h"
#include "server/codecs/common/typed_codec.h"

namespace warpcalc::server {

using IntegerCursors = std::array<IntegerCursor, 3>;  // a, b and m

class BigintBatch {
 public:
  // The rows of one reply.
  struct Run {
    IntegerCursors cursors;                               // at the first
    std::array<std::shared_ptr<IntegerRun>, 3> operands;  // a single value serves every run
    uint64_t rows = 0;
    uint64_t values = 0;  // of column a, in a fold
    uint64_t host_bytes = 0;
  };

  // Errors count rows from `first_row`.
  static absl::StatusOr<std::shared_ptr<BigintBatch>> Read(
      std::shared_ptr<const v1::BigintRequest> request, uint64_t first_row, DeviceKind device);

  const v1::BigintRequest& request() const { return *request_; }
  bool is_fold() const { return request_->fold() != v1::BIGINT_FOLD_UNSPECIFIED; }
  bool is_batch_gcd() const { return request_->fold() == v1::BIGINT_FOLD_BATCH_GCD; }
  bool has_division() const { return has_division_; }
  // Each group of a sum or a product is one row, and so is each value of a batch gcd.
  uint32_t rows() const { return rows_; }
  v1::IntegerForm result_form() const;

  bigint::Operation OperationAt(uint64_t row) const;
  // For a fold: the number of values in each group.
  std::span<const uint32_t> group_sizes() const;
  // A gcd's limit on b depends on the length of a, and a modular power's limits on the sign of b.
  SizeLimit LimitOf(bigint::Operation op, size_t column, uint64_t a_bits = 0,
                    bool negative_b = false) const;
  SizeLimit LimitOfFold() const;
  // For a fold: a product without a modulus may have only so many bits in all its factors.
  static uint64_t BitsAsFactor(uint64_t bits) { return bits > 1 ? bits : 0; }
  absl::Status CheckFactors(uint64_t bits) const;
  absl::Status CheckBatchGcd(uint64_t longest_bits) const;

  // Moves past as many of the remaining rows as suit one reply. Fails if they break a limit.
  absl::StatusOr<Run> NextRun(Range rest, const CodecOptions& options);
  // Whether the latest run shares a long decimal that an earlier run has yet to convert. It must
  // not begin until this is false.
  bool AwaitsSharedDecimal() const;

 private:
  struct Needs;

  absl::Status CountRowsOfFold();
  absl::Status CountRowsOfOperations();
  absl::Status AddResult(uint64_t bytes, Needs& needs) const;
  absl::Status AddResultsOfRow(bigint::Operation op, std::array<uint64_t, 3>& bytes,
                               Needs& needs) const;
  absl::StatusOr<uint64_t> MeasureRows(Range rest, const CodecOptions& options, Needs& needs);
  absl::StatusOr<uint64_t> BytesOfPow() const;
  absl::Status MeasureBatchGcd(const CodecOptions& options, Run& run, Needs& needs);
  absl::Status MeasureGroups(Range rest, const CodecOptions& options, Run& run, Needs& needs);
  absl::Status MeasureGroup(uint64_t count, IntegerCursor& values, Needs& needs) const;

  std::shared_ptr<const v1::BigintRequest> request_;
  DeviceKind device_ = DeviceKind::kCpu;
  IntegerCursors cursors_;
  std::array<std::shared_ptr<IntegerRun>, 3> shared_;       // the columns of one value
  std::vector<std::shared_ptr<const IntegerRun>> awaited_;  // by the latest run
  uint64_t first_row_ = 0;
  uint32_t rows_ = 1;
  uint32_t values_ = 0;  // in a fold
  bool has_division_ = false;
};

}  // namespace warpcalc::server
