#pragma once

#include <atomic>

namespace waterspout::ring {

// Keeps a second writer, or a second copy of one reader, off a ring.
//
// Written by each end as it comes and goes. Read by the next end that wants the same seat.
class Lease {
 public:
  // Acquire: matches `giveBack`, so that a successor starts where the last holder stopped.
  [[nodiscard]] bool tryTake() { return !taken_.exchange(true, std::memory_order_acquire); }

  void giveBack() { taken_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool> taken_{false};
};

}  // namespace waterspout::ring
