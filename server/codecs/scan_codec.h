#pragma once

#include "gpu/scan/job.h"
#include "server/codecs/columns.h"
#include "server/codecs/typed_codec.h"
#include "warpcalc/v1/scan.pb.h"

namespace warpcalc::server {

class ScanCodec final : public TypedCodec<v1::ScanStreamRequest, v1::ScanStreamResponse> {
 public:
  using TypedCodec::TypedCodec;

  absl::StatusOr<std::unique_ptr<Part>> Next() override;
  bool is_ordered() const override { return true; }

 private:
  class StretchPart;

  absl::Status Take(std::shared_ptr<const Request> request) override;
  absl::Status TakeSettings(const Request& request);
  absl::Status CheckBeside(const Request& request, uint64_t items) const;
  uint64_t ReplyBytesPerItem() const;
  uint64_t HostBytesPerItem() const;

  scan::Settings settings_;
  std::unique_ptr<scan::Scanner> scanner_;  // from the first message on
  std::shared_ptr<const Request> request_;
  uint64_t items_ = 0;  // in request_
  RowCutter cutter_;
};

}  // namespace warpcalc::server
