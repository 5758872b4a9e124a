#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <thread>

#include "test/blocking_waiter.h"
#include "test/test_ring.h"

namespace waterspout::ring {
namespace {

// Spins, so that two threads leave it within nanoseconds of each other, and yields in case they share a core.
void awaitValue(const std::atomic<int>& word, int value) {
  for (int looks = 0; word.load(std::memory_order_acquire) != value; ++looks) {
    if (looks > 2000) std::this_thread::yield();
  }
}

void delay(int steps) {
  for (int step = 0; step < steps; ++step) std::atomic_signal_fence(std::memory_order_seq_cst);
}

// `tryPark` races `publish`.
//   allowed:   the reader stays awake, rung or not
//   allowed:   the reader parks and is rung
//   forbidden: the reader parks and is not rung
void raceParking(int rounds, bool isWriterUnfenced) {
  const TestRing test;
  std::atomic<int> started{0};
  std::atomic<int> published{0};
  const std::jthread publisher([&] {
    Writer writer(test.ring);
    for (int round = 1; round <= rounds; ++round) {
      awaitValue(started, round);
      trySend(writer, round);
      published.store(round, std::memory_order_release);
    }
  });

  std::atomic<bool> rung{false};
  Reader reader(test.ring, 0);
  Waiter waiter([&] { rung = true; });
  waiter.watch(reader);
  int missed = 0;
  for (int round = 1; round <= rounds; ++round) {
    if (isWriterUnfenced) test.ring.seats()[kWriterSeat].state.notices.clear();
    started.store(round, std::memory_order_release);
    delay(round % 1024);  // Sweeps the one call across the other.
    const bool parked = waiter.tryPark();
    awaitValue(published, round);
    if (!rung.exchange(false) && parked) ++missed;
    waiter.unpark();
    drain(reader);
  }
  EXPECT_EQ(missed, 0);
}

TEST(Race, ParkingNeverMissesAPublish) { raceParking(100'000, false); }

TEST(Race, ParkingNeverMissesAPublishThatHasNoFence) {
  if (!awaitFenceForAllThreads()) GTEST_SKIP();
  raceParking(30'000, true);
}

// `ring` races the doorbell's destructor.
//   allowed:   it rings before the destructor returns, or not at all
//   forbidden: it rings afterwards
TEST(Race, ADoorbellThatIsGoneStaysSilent) {
  std::atomic<DoorbellId> latest{DoorbellId::kNone};
  std::atomic<int> gone{0};
  std::atomic<int> lateRings{0};
  std::jthread ringer([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) Doorbell::ring(latest);
  });
  for (int round = 1; round <= 20'000; ++round) {
    {
      const Doorbell doorbell([&, round] { lateRings += gone >= round ? 1 : 0; });
      latest = doorbell.id();
      delay(round % 1024);
    }
    gone = round;
  }
  ringer = {};
  EXPECT_EQ(lateRings, 0);
}

constexpr int32_t kRecords = 10'000;

uint32_t lengthOf(int32_t tag) { return static_cast<uint32_t>(tag * 37 % (tag % 100 == 0 ? 2041 : 67)); }
std::byte fillerOf(int32_t tag, int stage) { return static_cast<std::byte>(tag + stage); }

void writeAll(const Ring& ring, WaitStrategy strategy) {
  Writer writer(ring);
  BlockingWaiter waiter(strategy);
  waiter.watch(writer);
  for (int32_t tag = 0; tag < kRecords; ++tag) {
    std::byte* payload = nullptr;
    while ((payload = writer.tryClaim(lengthOf(tag), tag)) == nullptr) {
      writer.publish();
      waiter.wait();
    }
    std::fill_n(payload, lengthOf(tag), fillerOf(tag, 0));
    if (tag % 7 < 3) writer.publish();
  }
  writer.publish();
}

// Checks that each record is as the stage before left it, and rewrites it for the next. Returns how many were right.
int32_t readAll(const Ring& ring, WaitStrategy strategy, int stage) {
  Reader reader(ring, static_cast<uint32_t>(stage));
  BlockingWaiter waiter(strategy);
  waiter.watch(reader);
  int32_t intact = 0;
  for (int32_t tag = 0; tag < kRecords; ++tag) {
    if (!reader.isReady()) {
      reader.release();
      waiter.wait();
    }
    const auto [payload, seenTag] = reader.tryNext().value();
    const size_t rightBytes = static_cast<size_t>(std::count(payload.begin(), payload.end(), fillerOf(tag, stage)));
    if (seenTag == tag && payload.size() == lengthOf(tag) && rightBytes == payload.size()) ++intact;
    std::fill(payload.begin(), payload.end(), fillerOf(tag, stage + 1));
    if (tag % 5 == 0) reader.release();
  }
  reader.release();
  return intact;
}

// A writer, a leader and a follower race round a small ring.
//   allowed:   every record once, in order, as the stage before left it
//   forbidden: a torn, stale, lost or repeated record, or a thread that sleeps for ever
void racePipeline(WaitStrategy strategy) {
  const TestRing test({{}, {0}});
  const std::jthread writer([&] { writeAll(test.ring, strategy); });
  const std::jthread leader([&] { EXPECT_EQ(readAll(test.ring, strategy, 0), kRecords); });
  EXPECT_EQ(readAll(test.ring, strategy, 1), kRecords);
}

TEST(Race, APipelineThatSpins) { racePipeline(WaitStrategy::kSpin); }
TEST(Race, APipelineThatParks) { racePipeline(WaitStrategy::kPark); }
TEST(Race, APipelineThatAdapts) { racePipeline(WaitStrategy::kAdaptive); }

}  // namespace
}  // namespace waterspout::ring
