#include <algorithm>

#include "absl/strings/str_cat.h"
#include "gpu/scan/job.h"
#include "gpu/scan/kernels.h"
#include "gpu/scan/order.h"
#include "server/codecs/common/columns.h"
#include "server/codecs/common/typed_codec.h"
#include "server/codecs/scan/scan_items.h"
#include "server/codecs/workloads.h"
#include "warpcalc/v1/scan.pb.h"

namespace warpcalc::server {
namespace {

class ScanCodec final : public TypedCodec<v1::ScanStreamRequest> {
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

constexpr uint64_t kLongestVarint = 10;
constexpr uint64_t kMostTokenBytes = 2 * scan::kTileBytes;

absl::StatusOr<scan::Settings> FromProto(const v1::ScanSettings& from) {
  WARPCALC_RETURN_IF_ERROR(CheckEnum("settings.op", from.op(), *v1::ScanOp_descriptor()));
  WARPCALC_RETURN_IF_ERROR(CheckEnum("settings.dtype", from.dtype(), *v1::DataType_descriptor()));
  WARPCALC_RETURN_IF_ERROR(CheckEnum("settings.overflow", from.overflow(),
                                     *v1::Overflow_descriptor(), Unspecified::kAllowed));
  // The enums list their values in the same order.
  static_assert(static_cast<int>(scan::Operator::kLinear) + 1 == v1::ScanOp_MAX);
  static_assert(static_cast<int>(scan::ItemType::kF64) + 1 == v1::DataType_MAX);
  scan::Settings settings{.op = static_cast<scan::Operator>(from.op() - 1),
                          .type = static_cast<scan::ItemType>(from.dtype() - 1),
                          .exclusive = from.exclusive(),
                          .reverse = from.reverse(),
                          .wrap = from.overflow() == v1::OVERFLOW_WRAP,
                          .widen = from.widen(),
                          .row_length = from.row_length()};
  if (!scan::Suits(settings.op, settings.type)) {
    return InvalidField(
        "settings.dtype", v1::DataType_Name(from.dtype()),
        absl::StrCat(scan::IsFloat(settings.type) ? "an integer" : "a floating-point", " type for ",
                     v1::ScanOp_Name(from.op())));
  }
  const absl::StatusOr<uint64_t> count =
      CountItems("settings.initial", from.initial(), settings.result_type());
  if (!count.ok()) return count.status();
  if (*count > 1)
    return InvalidField("settings.initial", absl::StrCat(*count, " values"), "at most 1");
  if (*count == 1) {
    std::string packed;
    std::ranges::copy(ViewOf(from.initial(), settings.result_type(), {0, 1}, packed),
                      settings.initial.emplace().begin());
  }
  return settings;
}

// Listed coefficients keep their precision beside f32 items.
scan::ItemType CoefficientType(const v1::ScanRequest& request, const scan::Settings& settings) {
  return request.coefficients().floats().empty() ? settings.type : scan::ItemType::kF64;
}

class ScanCodec::StretchPart final : public TypedPart<v1::ScanStreamResponse> {
 public:
  StretchPart(ScanCodec& codec, Range items)
      : codec_(codec),
        settings_(codec.settings_),
        request_(codec.request_),
        items_(items),
        host_bytes_(3 * kMostTokenBytes + items.count * codec.HostBytesPerItem()) {}

  uint64_t host_bytes() const override { return host_bytes_; }

  absl::StatusOr<Jobs> Prepare() override {
    const std::span<const uint64_t> boundaries = SpanOf(request_->boundaries());
    const v1::Items& coefficients = request_->coefficients();
    const scan::ItemType coefficient_type = CoefficientType(*request_, settings_);
    const uint64_t coefficient_count = SizeOf(coefficients, coefficient_type);
    results_ = Payload(items_.count * BytesOf(settings_.result_type()));
    reply().set_first_item(codec_.scanner_->progress().position);
    codec_.scanner_->Begin(
        {.items = ViewOf(request_->items(), settings_.type, items_, packed_[0]),
         .coefficients =
             ViewOf(coefficients, coefficient_type,
                    coefficient_count > 1 ? items_ : Range{0, coefficient_count}, packed_[1]),
         .coefficient_type = coefficient_type,
         .boundaries = {std::ranges::lower_bound(boundaries, items_.first),
                        std::ranges::upper_bound(boundaries, items_.end())},
         .first = items_.first,
         .results = results_.bytes()});
    return Jobs{codec_.scanner_.get()};
  }

  absl::Status Encode(const Usage& usage) override {
    if (const std::optional<uint64_t> passed = codec_.scanner_->End()) return Overflowed(*passed);
    v1::ScanResponse& batch = *reply().mutable_batch();
    batch.set_resume_token(scan::ToToken(settings_, codec_.scanner_->progress()));
    if (AreListed(request_->items())) {
      UnpackToList(results_.bytes(), settings_.result_type(), *batch.mutable_items());
    } else {
      Attach({v1::ScanResponse::kItemsFieldNumber, v1::Items::kRawFieldNumber},
             std::move(results_));
    }
    EncodeUsage(usage, *codec_.options().device, *batch.mutable_usage());
    return absl::OkStatus();
  }

 private:
  // Only in a whole array is the start known.
  absl::Status Overflowed(uint64_t passed) const {
    const bool is_whole = !codec_.options().streaming && request_->resume_token().empty();
    const uint64_t index = settings_.reverse && is_whole ? items_.count - 1 - passed : passed;
    const char* const way =
        settings_.reverse && !is_whole ? ", counting back from 0 at the end," : "";
    return WithDetail(
        absl::OutOfRangeError(absl::StrCat("items: the result at index ", index, way,
                                           " does not fit the dtype; widen it, or let it wrap")),
        {.field = "items", .index = index});
  }

  ScanCodec& codec_;
  const scan::Settings& settings_;
  std::shared_ptr<const Request> request_;
  Range items_;  // in the request
  uint64_t host_bytes_;
  std::array<std::string, 2> packed_;
  Payload results_;
};

absl::Status ScanCodec::Take(std::shared_ptr<const Request> request) {
  WARPCALC_RETURN_IF_ERROR(TakeSettings(*request));
  const absl::StatusOr<uint64_t> items = CountItems("items", request->items(), settings_.type);
  if (!items.ok()) return items.status();
  WARPCALC_RETURN_IF_ERROR(CheckBeside(*request, *items));
  request_ = std::move(request);
  if (!options().streaming && *items * ReplyBytesPerItem() > options().reply_bytes())
    return options().ReplyTooLarge(*items * ReplyBytesPerItem());
  cutter_.BeginMessage(items_ = *items);
  return absl::OkStatus();
}

absl::Status ScanCodec::TakeSettings(const Request& request) {
  if (scanner_ != nullptr && !request.resume_token().empty())
    return InvalidField("resume_token", "one in mid-stream", "one only in the first message");
  if (scanner_ != nullptr && !request.has_settings()) return absl::OkStatus();
  const absl::StatusOr<scan::Settings> settings = FromProto(request.settings());
  if (!settings.ok()) return settings.status();
  if (scanner_ != nullptr) {
    if (*settings == settings_) return absl::OkStatus();
    return InvalidField("settings", "a change in mid-stream",
                        "those of the first message, or none");
  }
  settings_ = *settings;
  scanner_ = std::make_unique<scan::Scanner>(settings_);
  if (request.resume_token().empty()) return absl::OkStatus();
  absl::StatusOr<scan::Progress> progress =
      scan::FromToken(settings_, std::as_bytes(std::span(request.resume_token())));
  if (!progress.ok()) return progress.status();
  scanner_->Resume(*std::move(progress));
  return absl::OkStatus();
}

absl::Status ScanCodec::CheckBeside(const Request& request, uint64_t items) const {
  const absl::StatusOr<uint64_t> count =
      CountItems("coefficients", request.coefficients(), CoefficientType(request, settings_));
  if (!count.ok()) return count.status();
  const bool linear = settings_.op == scan::Operator::kLinear;
  if (linear ? *count != items && *count != 1 : *count != 0) {
    return InvalidField(
        "coefficients", absl::StrCat(*count, " values"),
        linear ? absl::StrCat("1, or ", items, " as in items") : "none for this op");
  }
  if (settings_.row_length > 0 && !request.boundaries().empty())
    return InvalidField("boundaries", "some", "none beside settings.row_length");
  if (static_cast<uint64_t>(request.boundaries_size()) > items + 1)
    return InvalidField("boundaries", absl::StrCat(request.boundaries_size(), " values"),
                        absl::StrCat("at most ", items + 1));
  for (int i = 0; i < request.boundaries_size(); ++i) {
    const uint64_t least = i == 0 ? 0 : request.boundaries(i - 1);
    if (const uint64_t place = request.boundaries(i); place < least || place > items) {
      return InvalidField(absl::StrCat("boundaries[", i, "]"), absl::StrCat(place),
                          absl::StrCat(least, " to ", items));
    }
  }
  return absl::OkStatus();
}

uint64_t ScanCodec::ReplyBytesPerItem() const {
  const uint64_t packed = BytesOf(settings_.result_type());
  if (!AreListed(request_->items())) return packed;
  return scan::IsFloat(settings_.type) ? sizeof(double) : DivideRoundingUp(8 * packed, 7);
}

// The items as arranged, and the results. A list has a packed copy, and listed items a reply.
uint64_t ScanCodec::HostBytesPerItem() const {
  const uint64_t item = scan::KernelItemBytes(settings_);
  return 2 * item + 1 + (AreListed(request_->items()) ? 3 * item + kLongestVarint : 0) +
         (AreListed(request_->coefficients()) ? sizeof(double) : 0);
}

absl::StatusOr<std::unique_ptr<Part>> ScanCodec::Next() {
  if (!cutter_.has_more()) {
    request_.reset();
    return nullptr;
  }
  const uint64_t most_items =
      options().streaming
          ? std::min((options().reply_bytes() - kMostTokenBytes) / ReplyBytesPerItem(),
                     options().part_host_bytes() / HostBytesPerItem())
          : items_;
  Range items = cutter_.Cut(most_items).rows;
  if (settings_.reverse) items.first = items_ - items.end();
  return std::make_unique<StretchPart>(*this, items);
}

absl::Status TestScan(SelfTest& test) {
  const std::vector<double> items(10'000, 0.5);
  std::vector<double> sums(items.size());
  scan::Scanner scanner({.type = scan::ItemType::kF64});
  scanner.Begin({.items = std::as_bytes(std::span(items)),
                 .results = std::as_writable_bytes(std::span(sums))});
  WARPCALC_RETURN_IF_ERROR(test.Run({&scanner}));
  return SelfTest::Expect(
      std::ranges::all_of(sums, [sum = 0.0](double got) mutable { return got == (sum += 0.5); }),
      "sum");
}

}  // namespace

Workload ScanWorkload() {
  return {.name = "scan",
          .method = "Scan",
          .stream = Messages::kManyEachWay,
          .kernels = {&scan::kScan},
          .new_codec = NewCodec<ScanCodec>,
          .self_test = TestScan};
}

}  // namespace warpcalc::server
