#pragma once

#include "server/codecs/columns.h"
#include "server/codecs/typed_codec.h"
#include "warpcalc/v1/pricing.pb.h"

namespace warpcalc::server {

class PriceCodec final : public TypedCodec<v1::PriceStreamRequest, v1::PriceStreamResponse> {
 public:
  using TypedCodec::TypedCodec;

  absl::StatusOr<std::unique_ptr<Part>> Next() override;

 private:
  absl::Status Take(std::shared_ptr<const Request> request) override;

  std::shared_ptr<const Request> request_;
  RowCutter cutter_;
};

}  // namespace warpcalc::server
