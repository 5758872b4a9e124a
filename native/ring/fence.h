#pragma once

#include <atomic>

namespace waterspout::ring {

inline void fenceThisThread() { std::atomic_thread_fence(std::memory_order_seq_cst); }

// Whether `fenceAllThreads` may be relied on. It never blocks: the first call asks the system in the background, and
// the answer is false until that has agreed, or for good if it does not.
[[nodiscard]] bool canFenceAllThreads();

// As if every thread of the process had called `fenceThisThread` at some point during this call. It takes microseconds.
void fenceAllThreads();

}  // namespace waterspout::ring
