#include "ring/waiter.h"

#include <gtest/gtest.h>

#include <stdexcept>

#include "test/test_ring.h"

namespace waterspout::ring {
namespace {

using std::chrono::microseconds;

// One thread plays every part, so that each test is one exact interleaving.
struct Parked : testing::Test {
  TestRing test{{{}, {0}}};
  Writer writer{test.ring};
  Reader leader{test.ring, 0};
  Reader follower{test.ring, 1};
  int rings = 0;
  Waiter waiter{[this] { ++rings; }};
};

TEST_F(Parked, ReaderIsWokenOnceByABurst) {
  waiter.watch(leader);
  ASSERT_TRUE(waiter.tryPark());
  writer.publish();
  EXPECT_EQ(rings, 0);
  fill(writer);
  EXPECT_EQ(rings, 1);
}

TEST_F(Parked, FollowerIsWokenByItsLeaderAndNotByTheWriter) {
  waiter.watch(follower);
  ASSERT_TRUE(waiter.tryPark());
  trySend(writer, 1);
  EXPECT_EQ(rings, 0);
  drain(leader);
  EXPECT_EQ(rings, 1);
}

TEST_F(Parked, WriterIsWokenByTheLastReaderOnlyIfItWantsRoom) {
  waiter.watch(writer);
  trySend(writer, 1);
  ASSERT_TRUE(waiter.tryPark());
  drain(leader);
  drain(follower);
  EXPECT_EQ(rings, 0);

  fill(writer);  // As a timer might, with the thread still parked.
  drain(leader);
  EXPECT_EQ(rings, 0);
  drain(follower);
  EXPECT_EQ(rings, 1);
  EXPECT_TRUE(writer.isReady());
}

TEST_F(Parked, WriterForgetsAFailedClaimAfterASmallerOneSucceeds) {
  fill(writer, 1000);
  ASSERT_TRUE(trySend(writer, 1));
  drain(leader);
  drain(follower);
  EXPECT_FALSE(writer.isReady());
}

TEST_F(Parked, NothingIsAskedIfAnEndIsReady) {
  waiter.watch(leader);
  waiter.watch(follower);
  EXPECT_FALSE(waiter.spin(microseconds(10)));
  trySend(writer, 1);
  EXPECT_TRUE(waiter.spin(microseconds(0)));
  EXPECT_FALSE(waiter.tryPark());
  drain(leader);
  EXPECT_EQ(rings, 0);
}

TEST_F(Parked, UnparkAndUnwatchWithdraw) {
  waiter.watch(leader);
  ASSERT_TRUE(waiter.tryPark());
  waiter.unpark();
  trySend(writer, 1);
  drain(leader);
  ASSERT_TRUE(waiter.tryPark());
  waiter.unwatch(leader);
  trySend(writer, 2);
  EXPECT_EQ(rings, 0);
}

TEST_F(Parked, AnEndThatIsWatchedLateWakesToo) {
  trySend(writer, 1);
  ASSERT_TRUE(waiter.tryPark());
  waiter.watch(follower);
  EXPECT_EQ(rings, 0);
  waiter.watch(leader);
  EXPECT_EQ(rings, 1);
  drain(leader);
  EXPECT_EQ(rings, 2);
}

TEST_F(Parked, AWaiterAndItsEndsMayGoInAnyOrder) {
  {
    Waiter brief([this] { ++rings; });
    brief.watch(leader);
    EXPECT_THROW(waiter.watch(leader), std::logic_error);
    ASSERT_TRUE(brief.tryPark());
  }
  trySend(writer, 1);
  EXPECT_EQ(rings, 0);
  {
    const TestRing other;
    Reader brief(other.ring, 0);
    waiter.watch(brief);
  }
  EXPECT_TRUE(waiter.tryPark());
}

TEST_F(Parked, AWriterStopsFencingWhileNobodyParksAndStillWakesTheNextWhoDoes) {
  if (!awaitFenceForAllThreads()) GTEST_SKIP();
  const Notices& notices = test.ring.seats()[kWriterSeat].state.notices;
  const auto pass = [this](uint32_t records) {
    for (; records > 0; --records) {
      trySend(writer, 1);
      drain(leader);
      drain(follower);
    }
  };
  waiter.watch(leader);
  for (int round = 1; round <= 2; ++round) {
    pass(End::kQuietAdvances - 1);
    EXPECT_FALSE(notices.areClear());
    pass(1);
    EXPECT_TRUE(notices.areClear());
    ASSERT_TRUE(waiter.tryPark());
    pass(1);
    EXPECT_EQ(rings, round);
  }
}

}  // namespace
}  // namespace waterspout::ring
