#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "client/cli/text/book/reader.h"
#include "client/cpp/tables.h"
#include "google/protobuf/reflection.h"

namespace warpcalc::cli {

inline v1::Model ModelOf(const BookSettings& settings) {
  if (settings.model == "black76") return v1::MODEL_BLACK76;
  if (settings.model == "bachelier") return v1::MODEL_BACHELIER;
  return settings.model == "heston" ? v1::MODEL_HESTON : v1::MODEL_BLACK_SCHOLES;
}

// Packs a chunk of a book's rows into any request that has the columns of an option, as a
// PriceRequest does. Each schedule and curve goes in once.
template <class Request>
class BookChunk {
 public:
  BookChunk(const BookSettings& settings, Request& request) : request_(request) {
    request.set_model(ModelOf(settings));
    for (const BookField& field : kBookFields) {
      const std::string name(field.name);
      const auto* const column = Request::descriptor()->FindFieldByName(name);
      if (field.holds != Holds::kNumber || column == nullptr || !settings.Reads(field) ||
          settings.curves.contains(name))
        continue;
      numbers_.emplace_back(
          PlaceOf(name),
          Request::GetReflection()->template GetMutableRepeatedFieldRef<double>(&request, column));
    }
  }

  bool full() const { return points_ >= kEnoughPoints; }

  // A row with a fault is sent too, to keep rows in order, but with an expiry that costs no work.
  template <class Reader>
  std::string_view Add(const Reader& reader) {
    const BookRow& row = reader.row();
    request_.add_style(row.american ? v1::OPTION_STYLE_AMERICAN : v1::OPTION_STYLE_EUROPEAN);
    request_.add_type(row.call ? v1::OPTION_TYPE_CALL : v1::OPTION_TYPE_PUT);
    for (const auto& [place, column] : numbers_) column.Add(row.numbers[place]);
    request_.add_expiry_years(row.fault.empty() ? row.expiry_years : -1);
    Choose(row.dividends, row.dividends, schedules_, *request_.mutable_dividends());
    if (const Points* const curve = row.rate_curve)
      Choose(*curve, curve, curves_, *request_.mutable_rate_curves());
    if (const Points* const curve = row.dividend_yield_curve)
      Choose(*curve, curve, curves_, *request_.mutable_dividend_yield_curves());
    return row.fault;
  }

 private:
  static constexpr size_t kEnoughPoints = 65536;

  // Gives the row this schedule or curve, which is added unless `places` knows its key.
  template <class Key, class Tables>
  void Choose(const Points& points, const Key& key, std::map<Key, uint32_t>& places,
              Tables& tables) {
    if (points.empty()) return client::PlacesOf(tables).Add(0);
    uint32_t& place = places[key];
    if (place == 0) {
      place = client::AddTable(points, tables);
      points_ += points.size();
    }
    client::PlacesOf(tables).Add(place);
  }

  Request& request_;
  // Each number's place in a row, and its column in the request.
  std::vector<std::pair<size_t, google::protobuf::MutableRepeatedFieldRef<double>>> numbers_;
  std::map<Points, uint32_t> schedules_;
  std::map<const Points*, uint32_t> curves_;
  size_t points_ = 0;
};

}  // namespace warpcalc::cli
