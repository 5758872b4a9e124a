// ring-trial SHAPE WAIT BATCH MILLISECONDS... runs a trial of each length over native/ring, and prints the last.
// java/RingTrial.java is its twin, and ../../suites/disruptor.ts describes the shapes and checks the sums.

#include <chrono>
#include <cstdint>
#include <deque>
#include <iostream>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "ring/reader.h"
#include "ring/writer.h"
#include "test/blocking_waiter.h"

namespace {

using namespace waterspout::ring;
using Clock = std::chrono::steady_clock;

constexpr uint32_t kEvents = 1 << 16;
constexpr uint32_t kCapacityBytes = kEvents * recordBytes(sizeof(int64_t));
constexpr int64_t kEventsPerClockRead = 1024;
// It stays negative through a pipeline.
constexpr int64_t kEnd = -100;

struct Trial {
  WaitStrategy strategy;
  int batch;
  Clock::time_point deadline;
};

struct Outcome {
  std::vector<int64_t> produced;
  std::vector<int64_t> sums;
};

struct OwnedRing {
  explicit OwnedRing(const Follows& follows)
      : memory(Ring::memoryBytes(kCapacityBytes, follows.size())),
        ring(Ring::format(memory, kCapacityBytes, follows)) {}

  std::vector<std::byte> memory;
  Ring ring;
};

int64_t& valueAt(std::byte* payload) { return *reinterpret_cast<int64_t*>(payload); }

[[gnu::cold, gnu::noinline]] std::byte* waitForRoom(Writer& writer, BlockingWaiter& waiter) {
  waiter.wait();
  return writer.tryClaim(sizeof(int64_t), 0);
}

inline void claim(Writer& writer, BlockingWaiter& waiter, int64_t value) {
  std::byte* payload = writer.tryClaim(sizeof(value), 0);
  if (payload == nullptr) payload = waitForRoom(writer, waiter);
  valueAt(payload) = value;
}

// Sends 0, 1, 2 and so on until the deadline, and returns how many.
template <int kBatch>
int64_t produce(const Trial& trial, const Ring& ring) {
  Writer writer(ring);
  BlockingWaiter waiter(trial.strategy);
  waiter.watch(writer);
  int64_t next = 0;
  while (Clock::now() < trial.deadline) {
    for (const int64_t end = next + kEventsPerClockRead; next < end; writer.publish()) {
      for (int index = 0; index < kBatch; ++index) claim(writer, waiter, next++);
    }
  }
  claim(writer, waiter, kEnd);
  writer.publish();
  return next;
}

// Reads every ring to its end, and returns the sum. A stage of a pipeline leaves each value one higher.
template <bool kIsStage>
int64_t consume(const Trial& trial, const std::deque<OwnedRing>& rings, uint32_t index) {
  std::deque<Reader> readers;
  BlockingWaiter waiter(trial.strategy);
  for (const OwnedRing& owned : rings) waiter.watch(readers.emplace_back(owned.ring, index));
  int64_t sum = 0;
  for (size_t ended = 0; ended < rings.size();) {
    waiter.wait();
    for (Reader& reader : readers) {
      if (!reader.isReady()) continue;
      while (reader.hasSeenMore()) {
        int64_t& value = valueAt(reader.tryNext()->payload.data());
        if (value < 0) [[unlikely]] {
          ++ended;
        } else {
          sum += value;
        }
        if (kIsStage) ++value;
      }
      reader.release();
    }
  }
  return sum;
}

// A ring has one writer, so each producer has its own.
Outcome stream(const Trial& trial, size_t producers, const Follows& follows, bool isPipeline = false) {
  std::deque<OwnedRing> rings;
  while (rings.size() < producers) rings.emplace_back(follows);
  Outcome outcome{std::vector<int64_t>(producers), std::vector<int64_t>(follows.size())};
  const auto consumer = isPipeline ? consume<true> : consume<false>;
  const auto producer = trial.batch == 64 ? produce<64> : produce<1>;
  std::vector<std::thread> threads;
  for (uint32_t index = 0; index < follows.size(); ++index) {
    threads.emplace_back([&, index] { outcome.sums[index] = consumer(trial, rings, index); });
  }
  for (size_t index = 0; index < producers; ++index) {
    threads.emplace_back([&, index] { outcome.produced[index] = producer(trial, rings[index].ring); });
  }
  for (std::thread& thread : threads) thread.join();
  return outcome;
}

// One side of a round trip: it sends what `answer` makes of each value, until either is the end.
template <typename Answer>
int64_t converse(const Trial& trial, const Ring& from, const Ring& to, bool opens, Answer answer) {
  Reader reader(from, 0);
  Writer writer(to);
  BlockingWaiter waiter(trial.strategy);
  waiter.watch(reader);
  int64_t sum = 0;
  for (int64_t value = 0;; opens = true) {
    if (opens) {
      // With one event in flight, the ring is never full.
      claim(writer, waiter, value);
      writer.publish();
      reader.release();
    }
    if (value < 0) return sum;
    waiter.wait();
    value = valueAt(reader.tryNext().value().payload.data());
    if (value < 0) return sum;
    sum += value;
    value = answer(value);
  }
}

Outcome roundTrips(const Trial& trial) {
  const OwnedRing there(Follows(1));
  const OwnedRing back(Follows(1));
  Outcome outcome{{0}, {0, 0}};
  std::thread echo(
      [&] { outcome.sums[0] = converse(trial, there.ring, back.ring, false, [](int64_t value) { return value; }); });
  outcome.sums[1] = converse(trial, back.ring, there.ring, true, [&](int64_t value) {
    if (++value % kEventsPerClockRead != 0 || Clock::now() < trial.deadline) return value;
    outcome.produced[0] = value;
    return kEnd;
  });
  echo.join();
  return outcome;
}

Outcome run(const std::string& shape, const Trial& trial) {
  if (shape == "one-to-one") return stream(trial, 1, Follows(1));
  if (shape == "pipeline") return stream(trial, 1, {{}, {0}, {1}}, true);
  if (shape == "multicast") return stream(trial, 1, Follows(3));
  if (shape == "several-producers") return stream(trial, 3, Follows(1));
  if (shape == "round-trip") return roundTrips(trial);
  throw std::invalid_argument("There is no shape " + shape);
}

void printLine(const std::vector<int64_t>& values) {
  for (const int64_t value : values) std::cout << value << ' ';
  std::cout << '\n';
}

}  // namespace

int main(int count, char** values) {
  const std::vector<std::string> args(values + 1, values + count);
  const WaitStrategy strategy = args.at(1) == "adaptive" ? WaitStrategy::kAdaptive : WaitStrategy::kSpin;
  for (size_t at = 3; at < args.size(); ++at) {
    const Clock::time_point start = Clock::now();
    const Clock::time_point deadline = start + std::chrono::milliseconds(std::stoi(args[at]));
    const Outcome outcome = run(args[0], {strategy, std::stoi(args[2]), deadline});
    if (at + 1 < args.size()) continue;
    printLine({std::chrono::nanoseconds(Clock::now() - start).count()});
    printLine(outcome.produced);
    printLine(outcome.sums);
  }
}
