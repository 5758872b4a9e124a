#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>

#include "transport/wire.h"

namespace waterspout::transport {

// Bytes in one piece, added at the back and taken from the front.
class ByteQueue {
 public:
  [[nodiscard]] bool isEmpty() const { return begin_ == end_; }
  [[nodiscard]] Bytes bytes() const { return {memory_.get() + begin_, end_ - begin_}; }

  void drop(size_t count) {
    begin_ += count;
    if (isEmpty()) begin_ = end_ = 0;
  }

  // Room at the back, for `commit` to keep some of.
  [[nodiscard]] std::span<std::byte> reserve(size_t count) {
    if (end_ + count > capacityBytes_) moveTo(std::max(capacityBytes_, std::bit_ceil(bytes().size() + count)));
    return {memory_.get() + end_, count};
  }

  void commit(size_t count) { end_ += count; }

  void append(Bytes more) {
    std::ranges::copy(more, reserve(more.size()).begin());
    commit(more.size());
  }

 private:
  // Not a vector, whose zeroing would make every page resident.
  using Memory = std::unique_ptr<std::byte[]>;  // NOLINT(modernize-avoid-c-arrays)

  void moveTo(size_t capacityBytes) {
    const Bytes kept = bytes();
    Memory memory(new std::byte[capacityBytes]);
    std::ranges::copy(kept, memory.get());
    memory_ = std::move(memory);
    capacityBytes_ = capacityBytes;
    begin_ = 0;
    end_ = kept.size();
  }

  Memory memory_;
  size_t capacityBytes_ = 0;
  size_t begin_ = 0;
  size_t end_ = 0;
};

}  // namespace waterspout::transport
