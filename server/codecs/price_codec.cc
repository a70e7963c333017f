#include "server/codecs/price_codec.h"

#include "gpu/core/column.h"
#include "gpu/pricing/job.h"

namespace warpcalc::server {
namespace {

constexpr uint64_t kReplyBytesPerRow = sizeof(double) + 2;
constexpr double kNoYield = 0;

v1::PriceStatus ToProto(pricing::RowStatus status) {
  // Both enums list the causes in the same order.
  static_assert(static_cast<int>(pricing::RowStatus::kTooFewSteps) + 1 == v1::PriceStatus_MAX);
  return static_cast<v1::PriceStatus>(static_cast<int>(status) + 1);
}

pricing::Book BookOf(const v1::PriceRequest& request, Range rows) {
  const std::span<const double> yields = request.dividend_yield().empty()
                                             ? std::span(&kNoYield, 1)
                                             : std::span(request.dividend_yield());
  return {static_cast<uint32_t>(rows.count),
          [first = rows.first, style = Column<int>(request.style()),
           type = Column<int>(request.type()), spot = Column<double>(request.spot()),
           strike = Column<double>(request.strike()), rate = Column<double>(request.rate()),
           yield = Column<double>(yields), volatility = Column<double>(request.volatility()),
           years = Column<double>(request.expiry_years())](uint32_t row) {
            const uint64_t i = first + row;
            return pricing::Option{.american = style[i] == v1::OPTION_STYLE_AMERICAN,
                                   .call = type[i] == v1::OPTION_TYPE_CALL,
                                   .spot = spot[i],
                                   .strike = strike[i],
                                   .rate = rate[i],
                                   .dividend_yield = yield[i],
                                   .volatility = volatility[i],
                                   .expiry_years = years[i]};
          }};
}

class PricePart final : public TypedPart<v1::PriceStreamResponse> {
 public:
  PricePart(std::shared_ptr<const v1::PriceRequest> request, const RowCutter::Run& run,
            const DeviceInfo& device)
      : request_(std::move(request)), run_(run), device_(device) {}

  uint64_t host_bytes() const override {
    constexpr uint64_t kParsedReplyBytesPerRow = sizeof(double) + 2 * sizeof(int);
    return run_.rows.count * (sizeof(pricing::Option) + pricing::Pricer::kHostBytesPerRow +
                              kParsedReplyBytesPerRow + kReplyBytesPerRow);
  }

  absl::StatusOr<Jobs> Prepare() override {
    pricer_ = std::make_unique<pricing::Pricer>(BookOf(*request_, run_.rows), steps());
    return pricer_->jobs();
  }

  absl::Status Encode(const Usage& usage) override {
    reply().set_first_row(run_.first_in_stream);
    v1::PriceResponse& batch = *reply().mutable_batch();
    batch.mutable_price()->Add(pricer_->prices().begin(), pricer_->prices().end());
    batch.mutable_status()->Reserve(batch.price_size());
    batch.mutable_method()->Reserve(batch.price_size());
    for (const pricing::RowStatus status : pricer_->statuses()) {
      batch.add_status(ToProto(status));
      batch.add_method(v1::PRICING_METHOD_CRR);
    }
    batch.set_steps(steps());
    EncodeUsage(usage, device_, *batch.mutable_usage());
    return absl::OkStatus();
  }

 private:
  uint32_t steps() const {
    return request_->has_steps() ? request_->steps() : pricing::kDefaultSteps;
  }

  std::shared_ptr<const v1::PriceRequest> request_;
  RowCutter::Run run_;
  const DeviceInfo& device_;
  std::unique_ptr<pricing::Pricer> pricer_;
};

}  // namespace

absl::Status PriceCodec::Take(std::shared_ptr<const Request> request) {
  const absl::StatusOr<uint32_t> rows =
      CountRows({{"style", request->style_size()},
                 {"type", request->type_size()},
                 {"spot", request->spot_size()},
                 {"strike", request->strike_size()},
                 {"rate", request->rate_size()},
                 {"dividend_yield", request->dividend_yield_size(), /*required=*/false},
                 {"volatility", request->volatility_size()},
                 {"expiry_years", request->expiry_years_size()}});
  if (!rows.ok()) return rows.status();
  WARPCALC_RETURN_IF_ERROR(CheckEnums("style", request->style(), *v1::OptionStyle_descriptor()));
  WARPCALC_RETURN_IF_ERROR(CheckEnums("type", request->type(), *v1::OptionType_descriptor()));
  WARPCALC_RETURN_IF_ERROR(CheckEnum("method", request->method(), *v1::PricingMethod_descriptor(),
                                     Unspecified::kAllowed));
  if (request->has_steps() && (request->steps() < 1 || request->steps() > pricing::kMaxSteps)) {
    return InvalidField("steps", std::to_string(request->steps()),
                        "1 to " + std::to_string(pricing::kMaxSteps));
  }
  if (!options().streaming && *rows * kReplyBytesPerRow > options().reply_bytes()) {
    return ReplyTooLarge(*rows * kReplyBytesPerRow);
  }
  request_ = std::move(request);
  cutter_.BeginMessage(*rows);
  return absl::OkStatus();
}

absl::StatusOr<std::unique_ptr<Part>> PriceCodec::Next() {
  if (!cutter_.has_more()) {
    request_.reset();
    return nullptr;
  }
  return std::make_unique<PricePart>(
      request_, cutter_.Cut(options().reply_bytes() / kReplyBytesPerRow), *options().device);
}

}  // namespace warpcalc::server
