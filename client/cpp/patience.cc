#include "client/cpp/patience.h"

#include <algorithm>
#include <random>
#include <utility>

#include "client/cpp/failure.h"
#include "warpcalc/client.h"

namespace warpcalc::client {
namespace {

// With no progress between them. The request may be what kills its servers.
constexpr int kMostLosses = 20;
constexpr int kMostDeviceLosses = 3;

constexpr double kSecondsToFirstContact = 2.5;
constexpr double kFirstPauseSeconds = 0.05;
constexpr double kLongestPauseSeconds = 1;

double Uniform(double low, double high) {
  thread_local std::minstd_rand random(std::random_device{}());
  return std::uniform_real_distribution(low, high)(random);
}

// Separates the calls that shared a device from the one that broke it. Chance does so at first. A
// call that is hit again had reached the device before the culprit, so it ran for longer, waits for
// longer, and makes its last try after the culprit's.
double PauseAfterDeviceLoss(int losses, double ran_seconds) {
  return std::min(4 * ran_seconds, 10.0) + (losses == 1 ? Uniform(0, 0.5) : 0);
}

}  // namespace

Patience::Patience(size_t servers, double return_seconds)
    : servers_(servers), return_seconds_(return_seconds), pause_(kFirstPauseSeconds) {}

absl::StatusOr<double> Patience::PauseAfter(const absl::Status& failure, double ran_seconds,
                                            bool under_way) {
  const auto give_up = [](const absl::Status& error, const std::string& why) {
    return Restate(error, absl::StatusCode::kUnavailable, why);
  };
  const Cause cause = CauseOf(failure);
  const auto now = std::chrono::steady_clock::now();
  if (cause != Cause::kUnreached) last_contact_ = now;
  if (cause == Cause::kLost || cause == Cause::kDeviceLost) last_loss_ = failure;
  if (cause == Cause::kLost && ++losses_ == kMostLosses)
    return give_up(failure, "gave up after " + std::to_string(losses_) + " lost connections: ");
  double aside = 0;
  if (cause == Cause::kDeviceLost) {
    if (++device_losses_ == kMostDeviceLosses) {
      return give_up(failure, "gave up after " + std::to_string(device_losses_) +
                                  " devices failed under this request, which may be the cause: ");
    }
    aside = PauseAfterDeviceLoss(device_losses_, ran_seconds);
  }
  const double delay = 1e-3 * static_cast<double>(DetailOf(failure).retry_delay_ms());
  if (delay > 0 && (asked_ == 0 || delay < asked_)) asked_ = delay;
  if (++tried_ < servers_) return aside;

  const double allowed =
      under_way ? return_seconds_ : std::min(return_seconds_, kSecondsToFirstContact);
  const double left = allowed - std::chrono::duration<double>(now - last_contact_).count();
  if (left <= 0 && !last_loss_.ok()) return give_up(last_loss_, "no server came back: ");
  if (left <= 0) return give_up(failure, servers_ > 1 ? "no server answers; the last try: " : "");
  // At random, so that clients which were refused together do not return together.
  const double pause = std::exchange(asked_, 0) + std::min(pause_ * Uniform(0.5, 1), left);
  pause_ = std::min(2 * pause_, kLongestPauseSeconds);
  tried_ = 0;
  return aside + pause;
}

}  // namespace warpcalc::client
