#include "server/codecs/common/self_test.h"

#include <future>

namespace warpcalc::server {

absl::Status SelfTest::Run(const Jobs& jobs) {
  const auto promise = std::make_shared<std::promise<absl::Status>>();
  std::future<absl::Status> outcome = promise->get_future();
  const absl::StatusOr<TaskId> task =
      engine_.Submit({.jobs = jobs, .done = [promise](const absl::Status& status, const Usage&) {
                        promise->set_value(status);
                      }});
  return task.ok() ? outcome.get() : task.status();
}

}  // namespace warpcalc::server
