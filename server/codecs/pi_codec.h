#pragma once

#include "server/codecs/typed_codec.h"
#include "warpcalc/v1/pi.pb.h"

namespace warpcalc::server {

// A stream's parts are consecutive ranges of samples, and each reply adds its range to the total.
class PiCodec final : public TypedCodec<v1::PiStreamRequest, v1::PiStreamResponse> {
 public:
  using TypedCodec::TypedCodec;

  absl::StatusOr<std::unique_ptr<Part>> Next() override;

 private:
  class RangePart;

  absl::Status Take(std::shared_ptr<const Request> request) override;

  uint64_t seed_ = 0;
  uint64_t first_ = 0;
  uint64_t samples_ = 0;
  uint64_t handed_out_ = 0;
  uint64_t hits_ = 0;  // in the parts encoded so far
};

}  // namespace warpcalc::server
