#pragma once

#include <atomic>
#include <cstdint>
#include <utility>
#include <vector>

#include "ring/fence.h"
#include "ring/ring.h"

namespace waterspout::ring {

// Tells those who share some rings with one party that it has left, which no sequence would show them.
//
// The word is written once, by that party, and read by all the others. One that parks must read it after `tryPark`:
// this is the protocol of sleeper.h, with the word in place of a sequence.
class Presence {
 public:
  Presence(std::atomic<uint8_t>& word, std::vector<Ring> rings) : word_(word), rings_(std::move(rings)) {}

  // Release: whoever sees `farewell` also sees all that the party published or released.
  void leave(uint8_t farewell) {
    word_.store(farewell, std::memory_order_release);
    fenceThisThread();
    for (const Ring& ring : rings_) {
      for (Seat& seat : ring.seats()) seat.state.sleeper.tryWake();
    }
  }

 private:
  // JavaScript reads it with Atomics.load.
  static_assert(sizeof(std::atomic<uint8_t>) == 1 && std::atomic<uint8_t>::is_always_lock_free);
  std::atomic<uint8_t>& word_;
  std::vector<Ring> rings_;
};

}  // namespace waterspout::ring
