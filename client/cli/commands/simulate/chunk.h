#pragma once

#include <string_view>

#include "client/cli/commands/book/chunk.h"
#include "client/cli/text/simulation/contracts.h"
#include "client/cpp/contracts.h"

namespace warpcalc::cli {

// Packs a chunk of a file's contracts into a request, as BookChunk does a book's options.
class ContractChunk {
 public:
  // `budget` lasts from chunk to chunk.
  ContractChunk(const BookSettings& settings, client::WorkBudget& budget,
                v1::SimulateRequest& request)
      : request_(request), budget_(budget), options_(settings, *request.mutable_options()) {}

  bool full() const;
  std::string_view Add(const ContractReader& reader);

 private:
  v1::SimulateRequest& request_;
  client::WorkBudget& budget_;
  BookChunk<v1::PriceRequest> options_;
  client::ContractTables tables_{request_};
  bool has_enough_work_ = false;
};

}  // namespace warpcalc::cli
