#include <bit>
#include <cstring>

#include "client/cpp/calls.h"
#include "client/cpp/columns.h"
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
  // Where a message's items start, if `done` items come before them in the scan.
  const auto start_of = [&](size_t done, size_t count) {
    return settings.reverse ? size - done - count : done;
  };

  const size_t widest = coefficients > 1 ? sizeof(double) : sizeof(Item);
  std::vector<Result> results(size);
  size_t sent = 0;
  size_t received = 0;
  const absl::Status status = client.ScanStream(
      [&](v1::ScanRequest& request) {
        const size_t count = std::min(kBytesPerMessage / widest, size - sent);
        const size_t first = start_of(sent, count);
        if (sent == 0) *request.mutable_settings() = ToProto(settings);
        Pack(items.subspan(first, count), *request.mutable_items());
        std::visit(
            [&](auto column) {
              column = Chunk{first, count}.Of(column);
              request.mutable_coefficients()->mutable_floats()->Assign(column.begin(),
                                                                       column.end());
            },
            settings.coefficients);
        for (auto place = std::ranges::lower_bound(boundaries, first);
             place != boundaries.end() && *place <= first + count; ++place) {
          if (place == boundaries.begin() || *place != place[-1])
            request.add_boundaries(*place - first);
        }
        sent += count;
        return count > 0;
      },
      [&](const v1::ScanResponse& reply) {
        const std::string& raw = reply.items().raw();
        const size_t count = raw.size() / sizeof(Result);
        if (count > size - received) return absl::InternalError("the server sent too many items");
        std::memcpy(results.data() + start_of(received, count), raw.data(), count * sizeof(Result));
        received += count;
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
