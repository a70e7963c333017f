#pragma once

#include <array>

#include "server/codecs/columns.h"
#include "server/codecs/integer_column.h"
#include "server/codecs/typed_codec.h"

namespace warpcalc::server {

class BigintCodec final : public TypedCodec<v1::BigintStreamRequest, v1::BigintStreamResponse> {
 public:
  using TypedCodec::TypedCodec;
  using Cursors = std::array<IntegerCursor, 3>;  // a, b and m

  absl::StatusOr<std::unique_ptr<Part>> Next() override;

 private:
  absl::Status Take(std::shared_ptr<const Request> request) override;

  std::shared_ptr<const Request> request_;
  Cursors cursors_;  // at the cutter's next row
  RowCutter cutter_;
};

}  // namespace warpcalc::server
