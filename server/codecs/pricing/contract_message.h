// The contracts of a simulation request, checked and ready to read by row.
#pragma once

#include "gpu/pricing/paths/contract.h"
#include "server/codecs/pricing/book_message.h"
#include "warpcalc/v1/simulation.pb.h"

namespace warpcalc::server {

class ContractMessage {
 public:
  static absl::StatusOr<std::shared_ptr<const ContractMessage>> Read(
      std::shared_ptr<const v1::SimulateRequest> request);

  uint32_t rows() const { return rows_; }
  // It borrows this message.
  pricing::paths::Contract operator[](uint64_t row) const;
  // What a row of the message takes, its share of the tables included.
  uint64_t bytes_per_row() const;

 private:
  absl::Status CheckColumns();

  std::shared_ptr<const v1::SimulateRequest> request_;
  std::shared_ptr<const BookMessage> book_;
  uint32_t rows_ = 0;
  pricing::OwnedTable<double> date_lists_;
  OwnedBaskets baskets_;
};

}  // namespace warpcalc::server
