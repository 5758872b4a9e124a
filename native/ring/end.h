#pragma once

#include <cstddef>
#include <cstdint>

#include "ring/ring.h"

namespace waterspout::ring {

class Waiter;

// What the writer and the readers have in common: each moves its own sequence forward, stays behind a barrier, and
// wakes the ends that are parked behind it. An end belongs to one thread, and shares no cache line with another.
class alignas(kCacheLineBytes) End {
 public:
  End(const End&) = delete;
  End& operator=(const End&) = delete;

  // True if this end was waiting for something and now has it.
  [[nodiscard]] virtual bool isReady() = 0;

 protected:
  // Throws std::logic_error while another end has the seat. A successor goes on from the seat's sequence.
  End(const Ring& ring, size_t seat);
  ~End();

  // False if nothing that another end does could make this one ready, so that nobody should wake it.
  [[nodiscard]] virtual bool isWaiting() const = 0;

  // To be called when `isWaiting` turns true, since the thread may have parked before it did.
  void startWaiting();

  void advanceTo(uint64_t sequence) {
    if (sequence == sequence_) return;
    sequence_ = sequence;
    seat_.sequence.set(sequence);
    sleepers_.wake();
  }

  [[nodiscard]] const Ring& ring() const { return ring_; }
  [[nodiscard]] const Barrier& barrier() const { return barrier_; }
  [[nodiscard]] uint64_t sequence() const { return sequence_; }

 private:
  friend class Waiter;

  Ring ring_;
  Seat& seat_;
  // The seat's sequence, without the trip to a cache line that other threads are polling.
  uint64_t sequence_ = 0;
  Barrier barrier_;
  Sleepers sleepers_;
  Waiter* waiter_ = nullptr;
};

}  // namespace waterspout::ring
