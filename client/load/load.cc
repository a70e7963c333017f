#include "client/load/load.h"

#include <chrono>
#include <mutex>
#include <random>
#include <thread>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"

namespace warpcalc::load {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

constexpr uint32_t kMostConnections = 8;
constexpr double kSecondsToFinish = 30;  // for the calls still open at the end
constexpr double kCancelWithinSeconds = 2e-3;
constexpr int kMostResends = 10;

// The call set out on a connection that the server was retiring, as --max-connection-seconds makes
// it do, and so was never begun. gRPC says so only in words.
bool WasTurnedAway(const absl::Status& status) {
  return absl::IsUnavailable(status) && absl::StrContains(status.message(), "GOAWAY received");
}

absl::StatusOr<std::map<std::string, double>> ParseMix(const std::string& text) {
  std::map<std::string, double> weights;
  for (const auto entry : absl::StrSplit(text, ',')) {
    const std::vector<std::string> halves = absl::StrSplit(entry, absl::MaxSplits('=', 1));
    double weight = 1;
    if (!IsWorkload(halves[0]) || (halves.size() > 1 && !absl::SimpleAtod(halves[1], &weight)) ||
        !(weight > 0 && weight < 1e9)) {
      return absl::InvalidArgumentError("--mix: got \"" + std::string(entry) + "\", expected " +
                                        WorkloadNames(", ", " or ") +
                                        ", with =WEIGHT above 0 or none");
    }
    weights[halves[0]] += weight;
  }
  return weights;
}

absl::Status Check(const Plan& plan, bool only_pi) {
  const auto unfit = [](const std::string& flag, const std::string& accepted) {
    return absl::InvalidArgumentError(flag + ": expected " + accepted);
  };
  if (plan.size < 1 || plan.size > (only_pi ? 1'000'000'000'000 : 4'000'000))
    return unfit("--size", "1 to 4e6, or for pi alone to 1e12");
  if (plan.concurrency < 1 || plan.concurrency > 4096) return unfit("--concurrency", "1 to 4096");
  if (!(plan.seconds > 0 && plan.seconds <= 1e6)) return unfit("--seconds", "above 0, up to 1e6");
  if (!(plan.options.timeout_seconds.value_or(1) > 0)) return unfit("--deadline", "above 0");
  if (!(plan.rate >= 0)) return unfit("--rate", "0 or more");
  if (!(plan.cancel_share >= 0 && plan.cancel_share <= 1)) return unfit("--cancel", "0 to 1");
  return absl::OkStatus();
}

class Driver {
 public:
  Driver(const Plan& plan, const std::map<std::string, double>& mix) : plan_(plan) {
    plan_.options.retry_seconds = 0;
    plan_.options.connections = 1;
    const uint64_t variants = plan.size > 10'000 ? 2 : 16;
    std::vector<double> weights;
    for (const auto& [workload, weight] : mix) {
      for (uint64_t seed = 0; seed < variants; ++seed) {
        cases_.emplace_back(MakeCase(workload, plan.size, seed), &outcome_.by_workload[workload]);
        weights.push_back(weight);
      }
    }
    choice_ = {weights.begin(), weights.end()};
    while (clients_.size() < std::min(plan.concurrency, kMostConnections))
      clients_.emplace_back(plan_.options);
  }

  Outcome Run() {
    start_ = Clock::now();
    std::vector<std::jthread> callers(plan_.concurrency);
    for (std::jthread& caller : callers)
      caller = std::jthread([this] {
        while (Call()) {
        }
      });
    callers.clear();
    // The last call's share of the time counts too, or a low rate would seem higher.
    if (plan_.rate > 0) {
      const double end = std::min(plan_.seconds, static_cast<double>(plan_.calls) / plan_.rate);
      std::this_thread::sleep_for(Seconds(end - Elapsed()));
    }
    outcome_.seconds = Elapsed();
    return std::move(outcome_);
  }

 private:
  double Elapsed() const { return Seconds(Clock::now() - start_).count(); }

  bool Call() {
    std::unique_lock lock(mutex_);
    const uint64_t number = started_++;
    const double due = plan_.rate > 0 ? static_cast<double>(number) / plan_.rate : Elapsed();
    if (number >= plan_.calls || std::max(due, Elapsed()) >= plan_.seconds) return false;
    const auto& [call, tally] = cases_[choice_(random_)];
    const bool cancels = std::bernoulli_distribution(plan_.cancel_share)(random_);
    const double timeout =
        cancels ? std::uniform_real_distribution(0.0, kCancelWithinSeconds)(random_)
                : plan_.options.timeout_seconds.value_or(plan_.seconds - due + kSecondsToFinish);
    client::Client& shared = clients_[random_() % clients_.size()];
    const client::Client client = shared.WithTimeout(timeout);
    if (plan_.reconnect_every > 0 && (number + 1) % plan_.reconnect_every == 0)
      shared = client::Client(plan_.options);
    lock.unlock();

    std::this_thread::sleep_for(Seconds(due - Elapsed()));
    absl::Status status = call(client);
    for (int again = 0; again < kMostResends && WasTurnedAway(status); ++again) {
      // On a busy host, gRPC takes a while to stop choosing the retired connection.
      std::this_thread::sleep_for(std::chrono::milliseconds(again * again));
      status = call(client);
    }
    const double seconds = Elapsed() - due;
    const double delay = 1e-3 * static_cast<double>(client::DetailOf(status).retry_delay_ms());

    lock.lock();
    for (Tally* each : {tally, &outcome_.total}) {
      if (status.ok() || delay > 0) {
        (status.ok() ? each->right : each->refused).Add(seconds);
      } else if (absl::IsDeadlineExceeded(status) && (cancels || plan_.options.timeout_seconds)) {
        ++each->expired;
      } else {
        ++(absl::IsDataLoss(status) ? each->wrong : each->failed);
        outcome_.first_failure.Update(status);
      }
    }
    lock.unlock();
    if (plan_.rate == 0)
      std::this_thread::sleep_for(Seconds(std::min(delay, plan_.seconds - Elapsed())));
    return true;
  }

  Plan plan_;
  Clock::time_point start_;
  std::vector<std::pair<Case, Tally*>> cases_;

  std::mutex mutex_;  // guards the rest
  std::vector<client::Client> clients_;
  std::mt19937_64 random_;
  std::discrete_distribution<size_t> choice_;
  uint64_t started_ = 0;
  Outcome outcome_;
};

}  // namespace

absl::StatusOr<Outcome> Run(const Plan& plan) {
  const absl::StatusOr<std::map<std::string, double>> mix = ParseMix(plan.mix);
  if (!mix.ok()) return mix.status();
  absl::Status status = Check(plan, mix->size() == 1 && mix->contains("pi"));
  if (status.ok()) status = client::Client(plan.options).GetInfo().status();
  if (!status.ok()) return status;
  return Driver(plan, *mix).Run();
}

}  // namespace warpcalc::load
