#pragma once

#include <atomic>
#include <cstdint>

#include "ring/doorbell.h"

// Why parking cannot miss a wake-up. Each side stores, and then loads what the other stores:
//
//   the end that parks            the end that it waits for
//   1. Sleeper::arm               1. Sequence::set
//   2. fenceThisThread            2. fenceThisThread
//   3. Sequence::get              3. Sleeper::tryWake
//
// One of the two fences comes first, so the other side's load sees the store before it. Either the end that parks
// finds the new sequence and stays awake, or the other finds its doorbell. Release and acquire are not enough:
// they let a load pass an earlier store, and then both sides could see the old values.
//
// That fence costs several times the rest of a publish. So an end that has long had nobody to wake clears its Notices,
// and leaves out 2 and 3 for as long as they stay clear. The next to park behind it pays for both:
//
//   the end that parks            the end that it waits for
//   4. Notices::tryGive           1. Sequence::set
//   5. fenceAllThreads            4. Notices::areClear
//   6. Sequence::get
//
// Step 5 puts a fence into the other thread. If that comes after its 1, then 6 finds the sequence. If it comes before,
// its 4 finds the notice, and it goes on to 2 and 3. Notices are cleared just before a 2, so by the first argument an
// end that is parking just then is either woken, or finds that its notice has gone.

namespace waterspout::ring {

// One bit for each of a ring's ends.
using SeatSet = uint64_t;

// The doorbell of the thread that is parked on one end, if any is.
//
// Armed and disarmed by that end. Read, and cleared, by the ends that it waits for.
class Sleeper {
 public:
  // Release: matches the exchange in `tryWake`, so that a ringer sees the last wake-up as already taken.
  void arm(DoorbellId id) { doorbell_.store(id, std::memory_order_release); }

  // Relaxed: a ringer that misses this costs one needless wake-up.
  void disarm() {
    if (isArmed()) doorbell_.store(DoorbellId::kNone, std::memory_order_relaxed);
  }

  // False if nobody was parked. Clears the word, so that a burst of publishes pays for one wake-up.
  bool tryWake() {
    if (!isArmed()) return false;
    Doorbell::ring(doorbell_.exchange(DoorbellId::kNone, std::memory_order_acquire));
    return true;
  }

 private:
  // Relaxed: the fences order it. Looking before writing lets the cache line stay shared while nobody parks.
  [[nodiscard]] bool isArmed() const { return doorbell_.load(std::memory_order_relaxed) != DoorbellId::kNone; }

  std::atomic<DoorbellId> doorbell_{DoorbellId::kNone};
};

// The ends that have given one end notice that they may park behind it. At first all have.
//
// Read and cleared by that end. Read and added to by those behind it. Relaxed: the fences order it.
class Notices {
 public:
  [[nodiscard]] bool areClear() const { return seats_.load(std::memory_order_relaxed) == 0; }

  void clear() { seats_.store(0, std::memory_order_relaxed); }

  // False if that seat's notice stands already. Another's will not do, since its fence may not be over.
  [[nodiscard]] bool tryGive(SeatSet seat) {
    if ((seats_.load(std::memory_order_relaxed) & seat) != 0) return false;
    seats_.fetch_or(seat, std::memory_order_relaxed);
    return true;
  }

 private:
  std::atomic<SeatSet> seats_{~SeatSet{0}};
};

}  // namespace waterspout::ring
