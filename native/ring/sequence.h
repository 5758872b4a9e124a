#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <limits>
#include <vector>

namespace waterspout::ring {

// How many bytes of the ring one end has finished with. It only grows, and 64 bits last for decades.
// The writer's sequence is the cursor. The last readers' are the gating sequences.
//
// Written by the end that owns it. Read by the ends that wait for that one, through a Barrier.
class Sequence {
 public:
  // Release: all that the owner did to the records below `bytes` happens before a `get` that returns `bytes`.
  void set(uint64_t bytes) { bytes_.store(bytes, std::memory_order_release); }

  // Acquire: matches `set`.
  [[nodiscard]] uint64_t get() const { return bytes_.load(std::memory_order_acquire); }

 private:
  static_assert(std::atomic<uint64_t>::is_always_lock_free);
  std::atomic<uint64_t> bytes_{0};
};

// The sequences that one end may not overtake.
class Barrier {
 public:
  void add(const Sequence& sequence) { sequences_.push_back(&sequence); }

  [[nodiscard]] uint64_t slowest() const {
    uint64_t bytes = std::numeric_limits<uint64_t>::max();
    for (const Sequence* sequence : sequences_) bytes = std::min(bytes, sequence->get());
    return bytes;
  }

 private:
  std::vector<const Sequence*> sequences_;
};

}  // namespace waterspout::ring
