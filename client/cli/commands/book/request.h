#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <type_traits>

#include "client/cli/text/book/reader.h"
#include "warpcalc/v1/pricing.pb.h"

namespace warpcalc::cli {

// Fills a PriceRequest or an ImpliedVolRequest with rows. Each schedule and curve goes in once.
template <class Request>
class BookRequest {
 public:
  explicit BookRequest(Request& request) : request_(request) {}

  int rows() const { return request_.spot_size(); }
  bool full() const { return rows() >= kRowsPerMessage || points_ >= kPointsPerMessage; }

  // A row with a fault is sent too, to keep rows in step, but with an expiry that costs no work.
  void Add(const BookRow& row) {
    request_.add_style(row.american ? v1::OPTION_STYLE_AMERICAN : v1::OPTION_STYLE_EUROPEAN);
    request_.add_type(row.call ? v1::OPTION_TYPE_CALL : v1::OPTION_TYPE_PUT);
    request_.add_spot(row.spot);
    request_.add_strike(row.strike);
    if constexpr (std::is_same_v<Request, v1::PriceRequest>) {
      request_.add_volatility(row.volatility_or_price);
    } else {
      request_.add_price(row.volatility_or_price);
    }
    request_.add_expiry_years(row.fault.empty() ? row.expiry_years : -1);
    AddSchedule(row.dividends, *request_.mutable_dividends());
    if (row.rate_curve != nullptr) {
      AddCurve(row.rate_curve, *request_.mutable_rate_curves());
    } else {
      request_.add_rate(row.rate);
    }
    if (row.dividend_yield_curve != nullptr) {
      AddCurve(row.dividend_yield_curve, *request_.mutable_dividend_yield_curves());
    } else {
      request_.add_dividend_yield(row.dividend_yield);
    }
  }

 private:
  static constexpr int kRowsPerMessage = 32768;
  static constexpr size_t kPointsPerMessage = 65536;

  void AddSchedule(const Points& schedule, v1::Dividends& to) {
    if (schedule.empty()) return to.add_schedule(0);
    const auto [place, is_new] = schedules_.try_emplace(schedule, to.sizes_size() + 1);
    to.add_schedule(place->second);
    if (is_new) AddPoints(schedule, to, *to.mutable_amount());
  }

  void AddCurve(const Points* curve, v1::Curves& to) {
    const auto [place, is_new] = curves_.try_emplace(curve, to.sizes_size() + 1);
    to.add_curve(place->second);
    if (is_new) AddPoints(*curve, to, *to.mutable_rate());
  }

  template <class Table>
  void AddPoints(const Points& points, Table& to, google::protobuf::RepeatedField<double>& values) {
    for (const auto& [years, value] : points) {
      to.add_years(years);
      values.Add(value);
    }
    to.add_sizes(points.size());
    points_ += points.size();
  }

  Request& request_;
  std::map<Points, uint32_t> schedules_;  // each one's place in the request
  std::map<const Points*, uint32_t> curves_;
  size_t points_ = 0;
};

}  // namespace warpcalc::cli
