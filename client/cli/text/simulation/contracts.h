// A file of contracts, as `simulate` reads it: a book whose rows have a product and its terms.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "client/cli/text/book/reader.h"

namespace warpcalc::cli {

class ContractReader {
 public:
  ContractReader(Sheet& sheet, BookSettings settings)
      : sheet_(sheet), book_(sheet, std::move(settings)) {}

  // As in BookReader. In a row with no fault, the numbers that its product does not use are 0.
  absl::Status Start();
  absl::StatusOr<bool> Next();
  const BookRow& row() const { return book_.row(); }
  const BookSettings& settings() const { return book_.settings(); }

  // Of the row, as kProducts and the flag --barrier-kind spell them. The kind may be empty.
  std::string_view product() const { return product_; }
  std::string_view barrier_kind() const { return barrier_kind_; }

  // The row's lists, which are all empty for a product on one asset.
  struct Assets {
    std::vector<double> spot, dividend_yield, volatility, weights, correlation;
  };
  const Assets& assets() const { return assets_; }

 private:
  // A field that is one of some words.
  struct Choice {
    std::string name;
    std::vector<std::string> words;
    std::optional<size_t> column;
    std::string_view for_all;  // from the flag
  };

  absl::Status StartChoice(Choice& choice);
  // Empty if the row has none.
  std::string_view ReadChoice(const Choice& choice);
  void CheckIsVanilla();
  void ReadAssets();
  void ReadTerms();

  Sheet& sheet_;
  BookReader book_;
  Choice products_;
  Choice barrier_kinds_;
  std::string_view product_;
  std::string_view barrier_kind_;
  Assets assets_;
};

}  // namespace warpcalc::cli
