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
  static constexpr size_t kSmallestBytes = size_t{64} << 10;
  static constexpr size_t kTotalBytes = size_t{64} << 20;

  Spares() = default;
  ~Spares();
  Spares(const Spares&) = delete;
  Spares& operator=(const Spares&) = delete;

  // A piece whose first `sizeBytes` are zero. It is at most a quarter larger. Throws std::bad_alloc.
  [[nodiscard]] std::span<std::byte> take(size_t sizeBytes);

  // Takes a whole piece back, and frees the oldest that go past kTotalBytes.
  void giveBack(std::span<std::byte> piece);

 private:
  // Empty if none fits.
  std::span<std::byte> tryReuse(size_t sizeBytes);

  std::mutex mutex_;
  std::deque<std::span<std::byte>> newestFirst_;
  size_t keptBytes_ = 0;
};

}  // namespace waterspout::memory
