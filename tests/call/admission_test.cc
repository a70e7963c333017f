#include "server/memory/admission.h"

#include <gmock/gmock.h>

#include "gpu/core/error.h"
#include "tests/support/rig.h"

namespace warpcalc::testing {
namespace {

using server::Admission;

TEST(Admission, TellsBusyFromNeverFits) {
  Admission admission("places", 2, 800);
  const absl::Status never = admission.Admit(1, 701).status();
  EXPECT_TRUE(absl::IsResourceExhausted(never));
  EXPECT_EQ(DetailOf(never).needed, 701U);
  EXPECT_EQ(DetailOf(never).limit, 700U);

  auto first = admission.Admit(1, 600);
  const absl::Status no_bytes = admission.Admit(1, 101).status();
  EXPECT_TRUE(absl::IsUnavailable(no_bytes));
  EXPECT_EQ(DetailOf(no_bytes).field, "host_memory");
  EXPECT_GT(DetailOf(no_bytes).retry_delay_ms, 0U);
  const auto second = admission.Admit(1, 100);
  ASSERT_OK(second.status());
  EXPECT_EQ(DetailOf(admission.Admit(1, 0).status()).field, "places");
  EXPECT_TRUE(absl::IsUnavailable(admission.Extend(*first, 1)));
  *first = {};
  ASSERT_OK(admission.Admit(1, 600).status());
}

TEST(Admission, HeavyClientsLeaveRoomForLightOnes) {
  for (const uint64_t bytes : {0, 200}) {
    Admission admission("places", 64, 6400);
    std::vector<Admission::Ticket> held;
    for (auto next = admission.Admit(1, bytes); next.ok();
         next = admission.Admit(1 + held.size() % 2, bytes))
      held.push_back(*std::move(next));
    EXPECT_EQ(held.size(), bytes == 0 ? 56U : 28U);
    ASSERT_OK(admission.Admit(3, 200).status());
  }
}

TEST(Admission, AClientThatHoldsHalfGetsOnlySmallMessagesIn) {
  Admission admission("places", 64, 64 * kMiB);
  const Admission::Ticket unread = admission.Charge(1, 33 * kMiB);
  EXPECT_TRUE(absl::IsUnavailable(admission.Reserve(1, kMiB).status()));
  EXPECT_TRUE(absl::IsUnavailable(admission.Admit(1, kMiB).status()));
  ASSERT_OK(admission.Reserve(1, kKiB).status());
  // What the call itself holds cannot make it wait for ever.
  ASSERT_OK(admission.Reserve(1, kMiB, 33 * kMiB).status());
  EXPECT_TRUE(absl::IsResourceExhausted(admission.Reserve(1, 24 * kMiB, 33 * kMiB).status()));
  ASSERT_OK(admission.Reserve(2, 20 * kMiB).status());
}

}  // namespace
}  // namespace warpcalc::testing
