#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace waterspout::memory {

// Memory that belongs to no thread. Whoever can reach it holds a std::shared_ptr to it.
class Block {
 public:
  static constexpr size_t kMaxBytes = size_t{1} << 30;

  // Zeroes, or a copy. Both throw std::bad_alloc.
  explicit Block(size_t sizeBytes);
  explicit Block(std::span<const std::byte> original);
  ~Block();
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;

  // Unlike an address, it is never used again, so a stale handle cannot name another block.
  [[nodiscard]] int64_t id() const { return id_; }
  [[nodiscard]] void* data() const { return piece_.data(); }
  [[nodiscard]] size_t sizeBytes() const { return sizeBytes_; }

  // Of all blocks in the process.
  [[nodiscard]] static size_t liveBytes();

 private:
  Block(std::span<std::byte> piece, size_t sizeBytes);

  int64_t id_;
  std::span<std::byte> piece_;
  size_t sizeBytes_;
};

}  // namespace waterspout::memory
