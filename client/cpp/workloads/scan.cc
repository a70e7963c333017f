#include <bit>
#include <cstring>

#include "client/cpp/calls.h"
#include "client/cpp/columns.h"
#include "client/cpp/failure.h"
#include "client/cpp/pages.h"
#include "client/cpp/workloads/scan_shares.h"
#include "client/cpp/workloads/scan_stream.h"
#include "warpcalc/arrays.h"

namespace warpcalc::client {
namespace {

static_assert(std::endian::native == std::endian::little, "items are sent as they lie in memory");

constexpr size_t kBytesPerMessage = size_t{1} << 20;  // of the items, or of the coefficients

template <class T>
constexpr v1::DataType kTypeOf =
    std::is_floating_point_v<T> ? (sizeof(T) == 4 ? v1::DATA_TYPE_F32 : v1::DATA_TYPE_F64)
    : std::is_signed_v<T>       ? (sizeof(T) == 4 ? v1::DATA_TYPE_I32 : v1::DATA_TYPE_I64)
                                : (sizeof(T) == 4 ? v1::DATA_TYPE_U32 : v1::DATA_TYPE_U64);

template <class T>
void Pack(std::span<const T> values, v1::Items& items) {
  items.set_raw(reinterpret_cast<const char*>(values.data()), values.size_bytes());
}

template <class Item, class Result>
v1::ScanSettings ToProto(const ScanSettings<Item, Result>& from) {
  v1::ScanSettings to;
  to.set_op(from.op);
  to.set_dtype(kTypeOf<Item>);
  to.set_exclusive(from.exclusive);
  to.set_reverse(from.reverse);
  to.set_widen(sizeof(Result) > sizeof(Item));
  to.set_row_length(from.row_length);
  if (from.wrap) to.set_overflow(v1::OVERFLOW_WRAP);
  if (from.initial) Pack(std::span(&*from.initial, 1), *to.mutable_initial());
  return to;
}

// The stream of one share, which writes its results in place.
template <class Item, class Result>
class ShareScan {
 public:
  ShareScan(std::span<const Item> items, const ScanSettings<Item, Result>& settings,
            ScanShare share, std::span<Result> results)
      : items_(items), settings_(settings), share_(share), results_(results) {}

  absl::Status Run(Operation& operation, size_t lane) {
    const absl::Status status = StreamScan(
        operation, lane, [&](v1::ScanRequest& request) { return Fill(request); },
        [&](const v1::ScanResponse& reply) { return Take(reply); });
    const v1::ErrorDetail detail = DetailOf(status);
    return detail.has_index() ? OverflowAt(status, share_.lead + detail.index(), settings_.reverse)
                              : status;
  }

 private:
  // Where a stretch starts in the array, if `done` items come before it in the scan.
  size_t StartOf(size_t done, size_t count) const {
    return settings_.reverse ? items_.size() - done - count : done;
  }

  // The server counts rows from the start of the stream, so they go as boundaries instead.
  bool StartsInMidRow() const {
    return settings_.row_length > 0 && share_.lead % settings_.row_length != 0;
  }

  bool Fill(v1::ScanRequest& request) {
    const size_t coefficients =
        std::visit([](auto column) { return column.size(); }, settings_.coefficients);
    const size_t widest = coefficients > 1 ? sizeof(double) : sizeof(Item);
    const size_t count = std::min(kBytesPerMessage / widest, share_.end - sent_);
    if (count == 0) return false;
    const Chunk chunk{StartOf(sent_, count), count};
    if (sent_ == share_.lead) {
      *request.mutable_settings() = ToProto(settings_);
      if (StartsInMidRow()) request.mutable_settings()->clear_row_length();
    }
    Pack(items_.subspan(chunk.first, count), *request.mutable_items());
    std::visit(
        [&](auto column) {
          column = chunk.Of(column);
          request.mutable_coefficients()->mutable_floats()->Assign(column.begin(), column.end());
        },
        settings_.coefficients);
    AddBoundaries(chunk, request);
    sent_ += count;
    return true;
  }

  void AddBoundaries(Chunk chunk, v1::ScanRequest& request) const {
    if (StartsInMidRow()) {
      const uint64_t length = settings_.row_length;
      const uint64_t to_head = settings_.reverse ? (items_.size() - chunk.first) % length
                                                 : (length - chunk.first % length) % length;
      for (uint64_t place = to_head; place <= chunk.rows; place += length)
        request.add_boundaries(place);
    }
    const std::span<const uint64_t> all = settings_.boundaries;
    for (auto place = std::ranges::lower_bound(all, chunk.first);
         place != all.end() && *place <= chunk.first + chunk.rows; ++place) {
      if (place == all.begin() || *place != place[-1]) request.add_boundaries(*place - chunk.first);
    }
  }

  absl::Status Take(const v1::ScanResponse& reply) {
    const std::string& raw = reply.items().raw();
    const size_t count = raw.size() / sizeof(Result);
    if (count > share_.end - received_)
      return absl::InternalError("the server sent too many items");
    const size_t dropped = std::clamp(share_.first, received_, received_ + count) - received_;
    const size_t kept = count - dropped;
    std::memcpy(results_.data() + StartOf(received_ + dropped, kept),
                raw.data() + (settings_.reverse ? 0 : dropped * sizeof(Result)),
                kept * sizeof(Result));
    received_ += count;
    return absl::OkStatus();
  }

  std::span<const Item> items_;
  const ScanSettings<Item, Result>& settings_;
  ScanShare share_;
  std::span<Result> results_;
  size_t sent_ = share_.lead;      // the writing thread's
  size_t received_ = share_.lead;  // the reading thread's
};

}  // namespace

absl::StatusOr<v1::ScanResponse> Client::Scan(const v1::ScanRequest& request) const {
  return CallUnary<v1::ScanResponse>(*this, "Scan", request);
}

template <class Item, class Result>
absl::StatusOr<std::vector<Result>> Scan(
    const Client& client, std::type_identity_t<std::span<const Item>> items,
    const std::type_identity_t<ScanSettings<Item, Result>>& settings) {
  const size_t size = items.size();
  const std::span<const uint64_t> boundaries = settings.boundaries;
  const size_t coefficients =
      std::visit([](auto column) { return column.size(); }, settings.coefficients);
  if (coefficients > 1 && coefficients != size)
    return absl::InvalidArgumentError("coefficients: expected one, or one for each item");
  if (!std::ranges::is_sorted(boundaries) || (!boundaries.empty() && boundaries.back() > size))
    return absl::InvalidArgumentError("boundaries: expected rising places within the items");

  Operation operation(client);
  const std::vector<ScanShare> shares = SharesOf({.items = size,
                                                  .result_bytes = sizeof(Result),
                                                  .floats = std::is_floating_point_v<Item>,
                                                  .reverse = settings.reverse,
                                                  .row_length = settings.row_length,
                                                  .boundaries = boundaries},
                                                 operation.servers().lanes());
  std::vector<Result> results;
  ReserveResults(results, size);
  results.resize(size);
  const Source<ScanShare> source = [&, next = shares.begin()](ScanShare& share) mutable {
    if (next == shares.end()) return false;
    share = *next++;
    return true;
  };
  const auto scan = [&](size_t lane, ScanShare& share, std::vector<std::monostate>& /*replies*/) {
    return ShareScan<Item, Result>(items, settings, share, results).Run(operation, lane);
  };
  // Failures come in the shares' order, so an overflow is the scan's first.
  const absl::Status status =
      FanOut<ScanShare, std::monostate>(operation, source, scan).Run([](std::monostate) {
        return absl::OkStatus();
      });
  if (!status.ok()) return status;
  return results;
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define WARPCALC_INSTANTIATE(Item, Result)                         \
  template absl::StatusOr<std::vector<Result>> Scan<Item, Result>( \
      const Client&, std::span<const Item>, const ScanSettings<Item, Result>&)
// NOLINTEND(bugprone-macro-parentheses)
WARPCALC_INSTANTIATE(int32_t, int32_t);
WARPCALC_INSTANTIATE(int32_t, int64_t);
WARPCALC_INSTANTIATE(int64_t, int64_t);
WARPCALC_INSTANTIATE(uint32_t, uint32_t);
WARPCALC_INSTANTIATE(uint32_t, uint64_t);
WARPCALC_INSTANTIATE(uint64_t, uint64_t);
WARPCALC_INSTANTIATE(float, float);
WARPCALC_INSTANTIATE(float, double);
WARPCALC_INSTANTIATE(double, double);

}  // namespace warpcalc::client
