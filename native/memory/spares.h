#pragma once

#include <cstddef>
#include <deque>
#include <mutex>
#include <span>

namespace waterspout::memory {

// Large pieces of memory that have been freed, kept for the next who needs one. Collections free them in bursts, which
// malloc hands back to the system, and faulting the pages in again costs several times what clearing them does.
// Any thread may call any method.
class Spares {
 public:
  static constexpr size_t kSmallestBytes = size_t{32} << 10;
  static constexpr size_t kMostExtraBytes = size_t{4} << 10;
  static constexpr size_t kTotalBytes = size_t{64} << 20;

  Spares() = default;
  ~Spares();
  Spares(const Spares&) = delete;
  Spares& operator=(const Spares&) = delete;

  // A piece of at least `sizeBytes`, and at most kMostExtraBytes more. Both throw std::bad_alloc.
  [[nodiscard]] std::span<std::byte> take(size_t sizeBytes);
  // The same, with its first `sizeBytes` zero.
  [[nodiscard]] std::span<std::byte> takeZeroed(size_t sizeBytes);

  // Takes a whole piece back, and frees the oldest that go past kTotalBytes.
  void giveBack(std::span<std::byte> piece);

 private:
  // Both are empty if none fits.
  std::span<std::byte> tryReuse(size_t sizeBytes);
  std::span<std::byte> tryRemoveClosest(size_t sizeBytes);

  std::mutex mutex_;
  std::deque<std::span<std::byte>> newestFirst_;
  size_t keptBytes_ = 0;
};

}  // namespace waterspout::memory
