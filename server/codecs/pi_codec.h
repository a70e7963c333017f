#pragma once

#include "server/codecs/typed_codec.h"
#include "warpcalc/v1/pi.pb.h"

namespace warpcalc::server {

// A run is one part. In a stream it replies along the way.
class PiCodec final : public TypedCodec<v1::PiStreamRequest, v1::PiStreamResponse> {
 public:
  using TypedCodec::TypedCodec;

  absl::StatusOr<std::unique_ptr<Part>> Next() override { return std::move(part_); }

 private:
  absl::Status Take(std::shared_ptr<const Request> request) override;

  std::unique_ptr<Part> part_;
};

}  // namespace warpcalc::server
