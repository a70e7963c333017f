#include "server/codecs/scan_codec.h"

#include "absl/strings/str_format.h"
#include "server/codecs/scan_items.h"

namespace warpcalc::server {
namespace {

constexpr uint64_t kLongestVarint = 10;

// The request, the reply and the reply on the wire; a list also has two packed copies.
uint64_t HostBytesPerItem(bool listed, scan::ItemType type) {
  return listed ? 4 * sizeof(uint64_t) + kLongestVarint : 3 * scan::ItemBytes(type);
}

absl::StatusOr<scan::Settings> FromProto(const v1::ScanSettings& settings) {
  WARPCALC_RETURN_IF_ERROR(CheckEnum("settings.op", settings.op(), *v1::ScanOp_descriptor()));
  WARPCALC_RETURN_IF_ERROR(
      CheckEnum("settings.dtype", settings.dtype(), *v1::DataType_descriptor()));
  WARPCALC_RETURN_IF_ERROR(CheckEnum("settings.overflow", settings.overflow(),
                                     *v1::Overflow_descriptor(), Unspecified::kAllowed));
  // The enums list their values in the same order.
  static_assert(static_cast<int>(scan::Operator::kMax) + 1 == v1::ScanOp_MAX);
  static_assert(static_cast<int>(scan::ItemType::kF64) + 1 == v1::DataType_MAX);
  return scan::Settings{.op = static_cast<scan::Operator>(settings.op() - 1),
                        .type = static_cast<scan::ItemType>(settings.dtype() - 1),
                        .exclusive = settings.exclusive(),
                        .wrap = settings.overflow() == v1::OVERFLOW_WRAP};
}

}  // namespace

class ScanCodec::StretchPart final : public TypedPart<v1::ScanStreamResponse> {
 public:
  StretchPart(ScanCodec& codec, const RowCutter::Run& run)
      : codec_(codec),
        request_(codec.request_),
        run_(run),
        type_(codec.settings_.type),
        listed_(AreListed(request_->items())) {}

  uint64_t host_bytes() const override {
    return scan::kTileBytes + run_.rows.count * HostBytesPerItem(listed_, type_);
  }

  absl::StatusOr<Jobs> Prepare() override {
    const uint64_t item_bytes = scan::ItemBytes(type_);
    results_.resize(run_.rows.count * item_bytes);
    if (listed_) packed_ = PackListed(request_->items(), type_, run_.rows);
    const std::span<const char> input =
        listed_ ? packed_
                : std::span(request_->items().raw())
                      .subspan(run_.rows.first * item_bytes, results_.size());
    codec_.scanner_->Begin(std::as_bytes(input), std::as_writable_bytes(std::span(results_)));
    return Jobs{codec_.scanner_.get()};
  }

  absl::Status Encode(const Usage& usage) override {
    if (const std::optional<uint64_t> index = codec_.scanner_->End()) {
      return WithDetail(
          absl::OutOfRangeError(absl::StrFormat(
              "items: the result at index %d does not fit the dtype; use a wider one, "
              "or set overflow to wrap",
              *index)),
          {.field = "items"});
    }
    reply().set_first_item(run_.first_in_stream);
    v1::ScanResponse& batch = *reply().mutable_batch();
    if (listed_) {
      UnpackToList(std::as_bytes(std::span(results_)), type_, *batch.mutable_items());
    } else {
      batch.mutable_items()->set_raw(std::move(results_));
    }
    EncodeUsage(usage, *codec_.options().device, *batch.mutable_usage());
    return absl::OkStatus();
  }

 private:
  ScanCodec& codec_;
  std::shared_ptr<const Request> request_;
  RowCutter::Run run_;
  scan::ItemType type_;
  bool listed_;
  std::string packed_;
  std::string results_;
};

absl::Status ScanCodec::Take(std::shared_ptr<const Request> request) {
  WARPCALC_RETURN_IF_ERROR(TakeSettings(*request));
  const absl::StatusOr<uint64_t> items = CountItems(request->items(), settings_.type);
  if (!items.ok()) return items.status();
  request_ = std::move(request);
  if (!options().streaming && *items * ReplyBytesPerItem() > options().reply_bytes()) {
    return ReplyTooLarge(*items * ReplyBytesPerItem());
  }
  cutter_.BeginMessage(*items);
  return absl::OkStatus();
}

absl::Status ScanCodec::TakeSettings(const Request& request) {
  if (scanner_ != nullptr && !request.has_settings()) return absl::OkStatus();
  const absl::StatusOr<scan::Settings> settings = FromProto(request.settings());
  if (!settings.ok()) return settings.status();
  if (scanner_ == nullptr) {
    settings_ = *settings;
    scanner_ = std::make_unique<scan::Scanner>(settings_);
  } else if (*settings != settings_) {
    return InvalidField("settings", "a change in mid-stream",
                        "those of the first message, or none");
  }
  return absl::OkStatus();
}

uint64_t ScanCodec::ReplyBytesPerItem() const {
  const uint64_t packed = scan::ItemBytes(settings_.type);
  if (!AreListed(request_->items())) return packed;
  return request_->items().floats().empty() ? DivideRoundingUp(8 * packed, 7) : sizeof(double);
}

absl::StatusOr<std::unique_ptr<Part>> ScanCodec::Next() {
  if (!cutter_.has_more()) {
    request_.reset();
    return nullptr;
  }
  const uint64_t most_items = std::min(
      options().reply_bytes() / ReplyBytesPerItem(),
      options().part_host_bytes() / HostBytesPerItem(AreListed(request_->items()), settings_.type));
  return std::make_unique<StretchPart>(*this, cutter_.Cut(most_items));
}

}  // namespace warpcalc::server
