#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "ring/layout.h"

namespace waterspout::ring {

// Element i lists the readers that see each record before reader i does.
using Follows = std::vector<std::vector<uint32_t>>;

// A checked view of a ring's memory, which the caller owns and keeps alive. Bad arguments throw std::invalid_argument.
class Ring {
 public:
  static constexpr uint32_t kMinCapacityBytes = 1U << 12;
  static constexpr uint32_t kMaxCapacityBytes = 1U << 30;
  // A SeatSet has 64 bits, and one is the writer's.
  static constexpr uint32_t kMaxReaders = 63;

  static size_t memoryBytes(uint32_t capacityBytes, size_t readers);

  // Makes zeroed memory a ring, before any other thread is told of it.
  static Ring format(std::span<std::byte> memory, uint32_t capacityBytes, const Follows& follows);

  // Opens memory that has been formatted.
  explicit Ring(std::span<std::byte> memory);

  // Gives the pages of its records back to the system. No end may be going to read a record that it has now.
  void discardRecords() const;

  [[nodiscard]] uint32_t capacityBytes() const { return header_.capacityBytes; }
  [[nodiscard]] std::span<Seat> seats() const { return seats_; }
  [[nodiscard]] size_t seatOfReader(uint32_t reader) const;
  [[nodiscard]] bool waitsFor(size_t behind, size_t ahead) const;

  [[nodiscard]] RecordHeader* recordAt(uint64_t sequence) const {
    return reinterpret_cast<RecordHeader*>(records_ + (sequence & offsetMask_));
  }

  // The sequence at which the lap that holds `sequence` ends.
  [[nodiscard]] uint64_t endOfLap(uint64_t sequence) const { return (sequence | offsetMask_) + 1; }

 private:
  // A copy, so that a stray write to the shared one cannot send an end out of bounds.
  Header header_;
  std::span<Seat> seats_;
  std::byte* records_;
  uint64_t offsetMask_;
};

}  // namespace waterspout::ring
