#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

#include "ring/waiter.h"

namespace waterspout::ring {

enum class WaitStrategy {
  kSpin,      // The lowest latency, for a whole core.
  kPark,      // No CPU while idle, for a system call on each side of every wake-up.
  kAdaptive,  // Spins briefly, then parks.
};

// The wait strategies, for the threads of tests and benchmarks, which have no event loop to return to.
class BlockingWaiter {
 public:
  explicit BlockingWaiter(WaitStrategy strategy) : strategy_(strategy) {}

  void watch(End& end) { waiter_.watch(end); }
  void unwatch(End& end) { waiter_.unwatch(end); }

  // Returns when a watched end is ready.
  void wait() {
    if (strategy_ != WaitStrategy::kPark && waiter_.isAnyReady()) {
      letOthersGetAhead();
    } else if (strategy_ == WaitStrategy::kSpin) {
      while (!waiter_.spin(kYieldPeriod)) std::this_thread::yield();
    } else if (strategy_ == WaitStrategy::kPark || !waiter_.spin(kSpinTime)) {
      park();
    }
  }

 private:
  // A few times what it costs to park and be woken.
  static constexpr std::chrono::microseconds kSpinTime{50};
  // The thread that we wait for may be waiting for this core. Where it is not, a yield returns at once.
  static constexpr std::chrono::microseconds kYieldPeriod{4};
  static constexpr std::chrono::microseconds kHeadStart{2};

  // More came while the last batch was handled, so the other end is streaming. Each look takes from it the cache
  // lines that it is writing, and to follow at its heels would slow it severalfold.
  static void letOthersGetAhead() {
    const auto until = std::chrono::steady_clock::now() + kHeadStart;
    while (std::chrono::steady_clock::now() < until) {
    }
  }

  void park() {
    while (waiter_.tryPark()) {
      std::unique_lock lock(mutex_);
      condition_.wait(lock, [this] { return std::exchange(rung_, false); });
    }
  }

  void onRing() {
    {
      const std::scoped_lock lock(mutex_);
      rung_ = true;
    }
    condition_.notify_one();
  }

  WaitStrategy strategy_;
  std::mutex mutex_;
  std::condition_variable condition_;
  bool rung_ = false;
  // Last, so that its doorbell is gone before the members that `onRing` uses.
  Waiter waiter_{[this] { onRing(); }};
};

}  // namespace waterspout::ring
