#pragma once

#include <atomic>
#include <vector>

#include "ring/doorbell.h"

// Why parking cannot miss a wake-up. Each side stores, and then loads what the other stores:
//
//   the end that parks            the end that it waits for
//   1. Sleeper::arm               1. Sequence::set
//   2. sleepersFence              2. sleepersFence
//   3. Sequence::get              3. Sleeper::wake
//
// One of the two fences comes first, so the other side's load sees the store before it. Either the end that parks
// finds the new sequence and stays awake, or the other finds its doorbell. Release and acquire are not enough:
// they let a load pass an earlier store, and then both sides could see the old values.

namespace waterspout::ring {

inline void sleepersFence() { std::atomic_thread_fence(std::memory_order_seq_cst); }

// The doorbell of the thread that is parked on one end, if any is.
//
// Armed and disarmed by that end. Read, and cleared, by the ends that it waits for.
class Sleeper {
 public:
  // Release: matches the exchange in `wake`, so that a ringer sees the last wake-up as already taken.
  void arm(DoorbellId id) { doorbell_.store(id, std::memory_order_release); }

  // Relaxed: a ringer that misses this costs one needless wake-up.
  void disarm() {
    if (isArmed()) doorbell_.store(DoorbellId::kNone, std::memory_order_relaxed);
  }

  // Clears the word, so that a burst of publishes pays for one wake-up.
  void wake() {
    if (isArmed()) [[unlikely]] {
      Doorbell::ring(doorbell_.exchange(DoorbellId::kNone, std::memory_order_acquire));
    }
  }

 private:
  // Relaxed: the fences order it. Looking before writing lets the cache line stay shared while nobody parks.
  [[nodiscard]] bool isArmed() const { return doorbell_.load(std::memory_order_relaxed) != DoorbellId::kNone; }

  std::atomic<DoorbellId> doorbell_{DoorbellId::kNone};
};

// The ends that can be parked behind one end. A ring where nobody parks has none, and so skips the fence.
class Sleepers {
 public:
  void add(Sleeper& sleeper) { sleepers_.push_back(&sleeper); }

  void wake() const {
    if (sleepers_.empty()) return;
    sleepersFence();
    for (Sleeper* sleeper : sleepers_) sleeper->wake();
  }

 private:
  std::vector<Sleeper*> sleepers_;
};

}  // namespace waterspout::ring
