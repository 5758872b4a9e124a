#include <gtest/gtest.h>

#include <chrono>
#include <memory>
#include <thread>

#include "test_link.h"
#include "transport/registration.h"

namespace waterspout::transport {
namespace {

using std::chrono::milliseconds;

void start(Pump& pump, Socket socket, Role role, const StreamSettings& settings) {
  pump.start(std::make_unique<Stream>(std::move(socket), role, settings));
  pump.sendHello(kHello);
}

// Two pumps whose beats come from the test, and so whose time is virtual.
class Heartbeats : public testing::Test {
 protected:
  Heartbeats() {
    auto [one, other] = Socket::pair();
    const StreamSettings settings{std::nullopt, 1 << 16, milliseconds(1000)};
    start(near, std::move(one), Role::kDialler, settings);
    start(far, std::move(other), Role::kListener, settings);
    near.carry(nearLanes.openFarEnd());
    far.carry(farLanes.openFarEnd());
    beatBoth(1);
  }

  void beatBoth(int beats) {
    for (int beat = 0; beat < beats; ++beat) {
      far.beat(kPeriod);
      near.beat(kPeriod);
    }
  }

  int beatsUntilNearEnds() {
    int beats = 0;
    for (; beats < 100 && !near.outcome(); ++beats) near.beat(kPeriod);
    return beats;
  }

  static void fill(TestLanes& lanes, Pump& pump) {
    while (lanes.lanes[kData].trySend(makeFrame(0, 2000))) pump.write();
  }

  static constexpr milliseconds kPeriod{250};
  TestLanes nearLanes;
  TestLanes farLanes;
  Pump near;
  Pump far;
};

TEST_F(Heartbeats, SilenceBreaksALinkAtTheTimeout) {
  beatBoth(1000);
  EXPECT_EQ(beatsUntilNearEnds(), 4);
  EXPECT_EQ(near.outcome()->kind, Outcome::Kind::kBroken);
}

TEST_F(Heartbeats, SidesThatReadNothingForAnHourStayLinked) {
  for (int round = 0; round < 10; ++round) {
    fill(nearLanes, near);
    fill(farLanes, far);
    beatBoth(1);
  }
  beatBoth(4 * 3600);
  EXPECT_EQ(near.status(), Pump::kHasHello | Pump::kWantsToWrite);
  EXPECT_EQ(far.status(), Pump::kHasHello | Pump::kWantsToWrite);
}

TEST_F(Heartbeats, ASideThatCannotWriteStillJudges) {
  fill(nearLanes, near);
  EXPECT_EQ(beatsUntilNearEnds(), 4);
}

// One side of a link that the shared threads drive, with heartbeats as often as they can come.
struct ThreadedSide : TestLanes {
  ThreadedSide(Socket socket, Role role) {
    start(pump, std::move(socket), role, {"secret", 1000, std::chrono::hours(1)});
    pump.carry(openFarEnd());
    registration.delegate(Pump::kReading, 2);
    registration.delegate(Pump::kWriting, 1);
  }

  void send(size_t frames) {
    for (size_t sent = 0; sent < frames && !hasEnded();) {
      if (lanes[sent % kLanes].trySend(frameAt(sent))) ++sent;
      pump.observers().notify(Pump::kFramesReady);
      poll();
      std::this_thread::yield();
    }
  }

  void awaitEnd() {
    while (!hasEnded()) {
      poll();
      std::this_thread::yield();
    }
    poll();
  }

  static Frame frameAt(size_t index) { return makeFrame(static_cast<int32_t>(index), index * 37 % 2000); }
  [[nodiscard]] bool hasEnded() const { return (pump.status() & Pump::kHasEnded) != 0; }

  Registration registration{milliseconds(1)};
  Pump& pump = registration.pump();
};

TEST(Pump, SharedThreadsCarryBothDirectionsToACleanEnd) {
  constexpr size_t kFrames = 600;
  auto [one, other] = Socket::pair();
  ThreadedSide near(std::move(one), Role::kDialler);
  ThreadedSide far(std::move(other), Role::kListener);
  const auto run = [](ThreadedSide* side) {
    side->send(kFrames);
    side->pump.setEnding(Ending::kDrained);
    side->awaitEnd();
  };
  for (ThreadedSide* side : {&near, &far}) side->pump.setEnding(Ending::kDraining);
  std::thread thread(run, &far);
  run(&near);
  thread.join();

  for (ThreadedSide* side : {&near, &far}) {
    EXPECT_EQ(side->pump.outcome()->kind, Outcome::Kind::kFinished);
    for (size_t index = 0; index < kFrames; ++index) {
      ASSERT_EQ(side->lanes[index % kLanes].received.at(index / kLanes), ThreadedSide::frameAt(index));
    }
  }
}

TEST(Pump, ASideCanVanishWithItsRingsAtAnyMoment) {
  for (size_t frames = 0; frames < 30; ++frames) {
    auto [one, other] = Socket::pair();
    ThreadedSide far(std::move(other), Role::kListener);
    std::thread thread([&far] { far.send(SIZE_MAX); });
    ThreadedSide(std::move(one), Role::kDialler).send(frames);
    thread.join();
    EXPECT_EQ(far.pump.outcome()->kind, Outcome::Kind::kBroken);
  }
}

}  // namespace
}  // namespace waterspout::transport
