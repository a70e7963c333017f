// Whole calls on the CPU device. An input's first byte chooses between a unary call, with the rest
// as its message, and a stream, with the rest cut into messages at each kBetweenMessages.
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/text_format.h>

#include <future>

#include "absl/strings/str_split.h"
#include "gpu/core/clock.h"
#include "gpu/device/cpu_device.h"
#include "gpu/scan/progress.h"
#include "server/call/call.h"
#include "server/codecs/common/typed_codec.h"
#include "server/codecs/workloads.h"
#include "tests/fuzz/targets.h"
#include "warpcalc/v1/bigint.pb.h"
#include "warpcalc/v1/pi.pb.h"
#include "warpcalc/v1/pi_digits.pb.h"
#include "warpcalc/v1/pricing.pb.h"
#include "warpcalc/v1/risk.pb.h"
#include "warpcalc/v1/scan.pb.h"
#include "warpcalc/v1/simulation.pb.h"

namespace warpcalc::fuzz {
namespace {

constexpr const char* kBetweenMessages = "\xFE|\xFE";
constexpr double kDeadlineSeconds = 0.02;

struct Server final : Observer {
  CpuDevice device;
  server::Admission admission{"places", 100, 256 * kMiB};
  server::HostPool pool{1};
  server::ReadTurns read_turns;
  std::unique_ptr<Engine> engine =
      Engine::Start(device, {.device_bytes = 256 * kMiB, .staging_bytes = 4 * kMiB}, *this).value();
};

class Exchange final : public server::Transport {
 public:
  Exchange(std::vector<std::string> messages, bool streaming)
      : messages_(std::move(messages)), streaming_(streaming) {}

  absl::Status Run(const server::Workload& workload) {
    static auto& shared = *new Server;
    auto codec = workload.new_codec({streaming_, &shared.device.info(), &shared.admission});
    codec_ = codec.get();
    call_ = std::make_shared<server::Call>(
        server::Backend{*shared.engine, shared.admission, shared.pool, shared.read_turns},
        std::move(codec), *this, 0, Now() + kDeadlineSeconds);
    std::future<absl::Status> finished = finished_.get_future();
    call_->Start();
    const absl::Status status = finished.get();
    Expect(replies_fit_, "a stream's replies suit a stock client");
    Expect(status.ok() || absl::IsDeadlineExceeded(status) || !DetailOf(status).field.empty(),
           "an error names its field: " + status.ToString());
    return status;
  }

 private:
  void Read() override {
    if (next_ == messages_.size()) return call_->OnRead(nullptr);
    const std::string& bytes = messages_[next_++];
    call_->OnRead([this, &bytes] {
      codec_->Deliver({bytes.size(), [&bytes] {
                         return std::make_unique<google::protobuf::io::ArrayInputStream>(
                             bytes.data(), bytes.size());
                       }});
    });
  }

  void Write(server::Part& part) override {
    const uint64_t bytes = static_cast<server::WirePart&>(part).TakeReply(streaming_).size();
    replies_fit_ &= !streaming_ || bytes < 4 * kMiB;
    call_->OnWritten(true);
  }

  void Abort() override {}
  void Finish(const absl::Status& status) override {
    std::exchange(finished_, {}).set_value(status);
  }

  std::vector<std::string> messages_;
  bool streaming_;
  size_t next_ = 0;
  bool replies_fit_ = true;
  std::promise<absl::Status> finished_;
  server::WireCodec* codec_ = nullptr;
  std::shared_ptr<server::Call> call_;
};

template <class Message>
void CheckParsedBytes(const std::string& bytes) {
  google::protobuf::io::CodedInputStream wire(reinterpret_cast<const uint8_t*>(bytes.data()),
                                              static_cast<int>(bytes.size()));
  const uint64_t bound = server::ParsedBytes(wire, bytes.size(), *Message::descriptor());
  Message message;
  if (message.ParseFromString(bytes))
    Expect(message.SpaceUsedLong() <= bound, "a message fits the memory measured for it");
}

template <class StreamRequest>
Target TargetFor(const server::Workload& workload, const std::vector<std::string>& requests) {
  const auto run = [workload](const std::string& input) {
    if (input.empty()) return false;
    const bool streaming = input[0] % 2 != 0;
    std::vector<std::string> messages = {input.substr(1)};
    if (streaming) messages = absl::StrSplit(input.substr(1), kBetweenMessages);
    for (const std::string& message : messages)
      streaming ? CheckParsedBytes<StreamRequest>(message)
                : CheckParsedBytes<typename server::TypedCodec<StreamRequest>::Request>(message);
    const absl::Status status = Exchange(messages, streaming).Run(workload);
    return status.ok() || absl::IsDeadlineExceeded(status);
  };
  Target target{workload.name, run};
  for (const std::string& text : requests) {
    StreamRequest message;
    Expect(google::protobuf::TextFormat::ParseFromString(text, &server::Inner(message)), text);
    target.seeds.push_back("0" + server::Inner(message).SerializeAsString());
    target.seeds.push_back("1" + message.SerializeAsString() + kBetweenMessages +
                           message.SerializeAsString());
  }
  return target;
}

// A forger can put a token's hash right, so this does too. Its first bytes give the settings.
bool ResumeScan(std::string token) {
  if (token.size() < 7) return false;
  v1::ScanRequest request;
  v1::ScanSettings& settings = *request.mutable_settings();
  settings.set_op(static_cast<v1::ScanOp>(token[1] + 1));
  settings.set_dtype(static_cast<v1::DataType>(token[2] + 1));
  settings.set_exclusive(token[3] != 0);
  settings.set_reverse(token[4] != 0);
  settings.set_overflow(token[5] != 0 ? v1::OVERFLOW_WRAP : v1::OVERFLOW_UNSPECIFIED);
  settings.set_widen(token[6] != 0);
  uint64_t hash = 0xCBF29CE484222325;
  for (const char c : token) hash = (hash ^ static_cast<uint8_t>(c)) * 0x100000001B3;
  request.set_resume_token(token.append(reinterpret_cast<const char*>(&hash), sizeof hash));
  request.mutable_items()->mutable_raw()->assign(800, '\1');
  if (settings.op() == v1::SCAN_OP_LINEAR) request.mutable_coefficients()->add_floats(0.5);
  const absl::Status status =
      Exchange({request.SerializeAsString()}, false).Run(server::ScanWorkload());
  return status.ok() || absl::IsDeadlineExceeded(status);
}

Target ResumeTarget() {
  Target target{"resume_token", ResumeScan};
  for (const size_t items : {0, 3}) {
    std::string token =
        scan::ToToken({.op = scan::Operator::kSum, .type = scan::ItemType::kF32},
                      {.position = items, .open_tile = std::vector<std::byte>(4 * items)});
    target.seeds.push_back(token.erase(token.size() - sizeof(uint64_t)));
  }
  // Version 1 of linear over three f32 items, with a word of heads. Its items are converted.
  target.seeds.push_back("\1\x8\4" + std::string(21, '\0') + '\3' + std::string(7 + 41, '\0') +
                         std::string(3 * 8 + 8, '\1'));
  return target;
}

}  // namespace

std::vector<Target> CodecTargets() {
  const std::string option =
      "style: [1, 2] type: 2 spot: 100 strike: [90, 110] rate: 0.05 dividend_yield: 0.01 "
      "expiry_years: 1 ";
  const std::string dividends =
      "dividends {years: [0.3, 0.6] amount: [1, 2] sizes: [1, 1] schedule: [2, 0]}";
  const std::string curved =
      "style: 2 type: [1, 2] spot: 100 strike: 110 expiry_years: 0.7 "
      "rate_curves {years: [0.5, 1, 2] rate: [0.05, 0.04, 0.01] sizes: [2, 1] curve: [2, 1]} "
      "dividend_yield_curves {years: [0, 0.1, 1] rate: [0, 0.1, 0.02]} ";
  const std::string terms = "spot: 100 strike: [90, 110] rate: 0.05 expiry_years: 1 ";
  const std::string european = "style: 1 type: [1, 2] " + terms;
  const std::string numerals = R"(a {text: "12,-0xff"} m {text: "1000000007"} )";
  Target bigint = TargetFor<v1::BigintStreamRequest>(
      server::BigintWorkload(),
      {numerals + R"(op: [4, 6] b {text: "7"} floor: true)", numerals + "fold: 2 result_form: 3",
       numerals + "fold: 1 group_sizes: [0, 2]", R"(fold: 3 a {text: "15,0,21"})",
       numerals + R"(op: [10, 11] b {text: "9"})",
       R"(op: [3, 8, 9] a {magnitudes: "abcdef" sizes: [1, -2, 3]} b {magnitudes: "xy" sizes: 2})"});
  // A numeral that goes on in a second message.
  bigint.seeds.push_back(std::string("1\x0A\x08\x0A\x01\x09\x12\x03\x0A\x01"
                                     "9\x10\x01") +
                         kBetweenMessages +
                         "\x0A\x05\x12\x03\x0A\x01"
                         "7");
  return {
      TargetFor<v1::PriceStreamRequest>(
          server::PriceWorkload(),
          {option + "volatility: 0.2 greeks: true", option + "volatility: 0.2 method: 2 steps: 9",
           option + "volatility: 0.2 " + dividends,
           curved + "volatility: 0.2 greeks: true " + dividends,
           "model: 2 style: 2 type: 1 " + terms + "volatility: 0.2 greeks: true",
           european + "model: 3 volatility: 20 greeks: true",
           european + "model: 4 variance: [0.04, 0] mean_reversion: 1.5 long_variance: 0.06 "
                      "vol_of_variance: [0.7, 5] variance_correlation: [-0.6, 1] greeks: true"}),
      TargetFor<v1::ImpliedVolStreamRequest>(
          server::ImpliedVolWorkload(),
          {option + "price: 12", option + "price: [3, 14] " + dividends, curved + "price: [3, 14]",
           european + "model: 2 price: 12", european + "model: 3 price: [12, 1e-9]"}),
      TargetFor<v1::RiskStreamRequest>(
          server::RiskWorkload(),
          {"options {" + option +
               "volatility: 0.2 greeks: true} quantity: [3, -1] multiplier: 100 "
               "scenarios {count: 3 spot_return: [-0.1, 0, 0.1]}",
           "options {" + curved + "volatility: 0.2 " + dividends +
               "} quantity: 1 group: [7, 2] "
               "underlying: [1, 0] scenarios {count: 2 spot_return: [-1, 0.1, 0.2, 0.3] "
               "vol_shift: [0, -0.1] rate_shift: [0.01, 0] days: [0, 150, 1, 1]}"}),
      TargetFor<v1::SimulateStreamRequest>(
          server::SimulateWorkload(),
          {"options {" + european +
               "volatility: 0.2 greeks: true} product: [4, 6] dates: [0, 2] "
               "barrier_kind: 1 barrier: 80 rebate: 1 paths: 64",
           "options {" + european + "volatility: 0.2 " + dividends +
               "} bermudan: true date_lists {years: [0.1, 0.2, 0.3] sizes: [1, 2] list: [2, 1]} "
               "paths: 128 target_error: 0.1 seed: 3",
           "options {" + european +
               "volatility: 0} product: [10, 12] paths: 1 baskets {spot: [90, 100] "
               "dividend_yield: [0, 0.1] volatility: [0.2, 0.3] weight: [1, 2] "
               "correlation: [1, 0.5, 0.5, 1]}",
           "options {" + european +
               "model: 4 variance: 0.04 mean_reversion: 1 long_variance: 0.09 vol_of_variance: 1 "
               "variance_correlation: -0.5} product: [9, 2] cash: 1 dates: 2 past_fixings: 1 "
               "running_average: 95 paths: 64 always_simulate: true"}),
      TargetFor<v1::PiStreamRequest>(
          server::PiWorkload(),
          {"samples: 999 seed: 1 first_sample: 7 counted {samples: 5 hits: 3}",
           "method: 2 target_error: 0.1"}),
      TargetFor<v1::PiDigitsStreamRequest>(server::PiDigitsWorkload(), {"digits: 40 skip: 3"}),
      TargetFor<v1::ScanStreamRequest>(
          server::ScanWorkload(),
          {"settings {op: 1 dtype: 1 widen: true initial {ints: 4}} items {ints: [1, -2, 3]} "
           "boundaries: [1, 3]",
           R"(settings {op: 9 dtype: 5 reverse: true exclusive: true row_length: 2} items {raw: "abcdefghijkl"} coefficients {floats: 0.5})"}),
      ResumeTarget(),
      bigint};
}

}  // namespace warpcalc::fuzz
