#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "ring/ring.h"

namespace waterspout::ring {

class Waiter;

// What the writer and the readers have in common: each moves its own sequence forward, stays behind a barrier, and
// wakes the ends that are parked behind it. An end belongs to one thread, and shares no cache line with another.
class alignas(kCacheLineBytes) End {
 public:
  // After so many advances that woke nobody, the fences have cost more than one `fenceAllThreads` does.
  static constexpr uint32_t kQuietAdvances = 4096;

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
    seat_.sequence.set(sequence);
    // Binds only the compiler. sleeper.h says what binds the processor.
    std::atomic_signal_fence(std::memory_order_seq_cst);
    if (!seat_.state.notices.areClear()) [[unlikely]] {
      wakeSleepers(sequence);
    }
  }

  [[nodiscard]] const Ring& ring() const { return ring_; }
  [[nodiscard]] const Barrier& barrier() const { return barrier_; }
  [[nodiscard]] uint64_t sequence() const { return seat_.sequence.get(); }

 private:
  friend class Waiter;

  void wakeSleepers(uint64_t sequence);
  // Tells the ends that this one waits for that it may park. False if they all knew.
  [[nodiscard]] bool tryGiveNotice();

  Ring ring_;
  Seat& seat_;
  SeatSet self_;
  Barrier barrier_;
  std::vector<SeatState*> ahead_;
  std::vector<SeatState*> behind_;
  // The sequence of the last `wakeSleepers`.
  uint64_t announced_ = 0;
  uint32_t quietAdvances_ = 0;
  Waiter* waiter_ = nullptr;
};

}  // namespace waterspout::ring
