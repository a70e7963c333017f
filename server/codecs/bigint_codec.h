#pragma once

#include "server/codecs/bigint_batch.h"

namespace warpcalc::server {

// Joins the messages of a batch, and cuts the batch into parts.
class BigintCodec final : public TypedCodec<v1::BigintStreamRequest, v1::BigintStreamResponse> {
 public:
  using TypedCodec::TypedCodec;

  absl::StatusOr<std::unique_ptr<Part>> Next() override;
  uint64_t held_bytes() const override;
  absl::Status CheckEnd() const override;

 private:
  // A batch of several messages holds its memory from the first of them.
  struct Joined {
    Admission::Ticket ticket;
    v1::BigintRequest request;
  };

  absl::Status TakeWhole(std::shared_ptr<v1::BigintStreamRequest> message) override;
  absl::Status Take(std::shared_ptr<const Request> request) override;
  absl::Status Join();
  absl::Status CheckAnnounced(const Request& first) const;

  std::shared_ptr<v1::BigintStreamRequest> arrived_;  // and not yet joined
  std::shared_ptr<Joined> joined_;
  std::shared_ptr<BigintBatch> batch_;
  uint64_t batch_bytes_ = 0;  // held by its ticket
  RowCutter cutter_;
};

}  // namespace warpcalc::server
