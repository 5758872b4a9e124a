#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "ring/lease.h"
#include "ring/sequence.h"
#include "ring/sleeper.h"

// A ring's memory. Every end has a seat: the writer's is seat 0, and reader i's is seat i + 1.
//
//   +-------------+---------------+------------------+-----+---------------------------+
//   | Header      | writer's Seat | reader 0's Seat  | ... | records                   |
//   | 128 bytes   | 256 bytes     | 256 bytes        |     | `capacity` bytes          |
//   +-------------+---------------+------------------+-----+---------------------------+
//
// A seat. Its halves change at very different rates, so they never share a cache line.
//
//   0            8                128         136         144          152       153        256
//   +------------+----------------+-----------+-----------+------------+---------+----------+
//   | sequence   | unused         | sleeper   | notices   | waitsFor   | lease   | unused   |
//   +------------+----------------+-----------+-----------+------------+---------+----------+
//
// A record. It starts at its sequence modulo the capacity, and is never split: where it would not fit before the end
// of the memory, a header whose length is kPadding fills the rest of the lap.
//
//   0            4            8
//   +------------+------------+--------------------------+----------------------------+
//   | length     | tag        | payload: `length` bytes  | unused, to a multiple of 8 |
//   +------------+------------+--------------------------+----------------------------+

namespace waterspout::ring {

// Two 64-byte lines: x64 prefetches them in pairs, and some arm64 cores have lines this long.
inline constexpr size_t kCacheLineBytes = 128;
inline constexpr size_t kAlignmentBytes = 8;

// Pads and does not align, because a SharedArrayBuffer can start anywhere in a line.
template <typename Fields>
struct Padded : Fields {
  std::array<std::byte, kCacheLineBytes - sizeof(Fields)> unused{};
};

// Constant once the ring is formatted.
struct Header {
  uint32_t magic;
  uint32_t capacityBytes;
  uint32_t readers;
};

inline constexpr size_t kWriterSeat = 0;

constexpr SeatSet only(size_t seat) { return SeatSet{1} << seat; }

struct SeatState {
  Sleeper sleeper;
  Notices notices;
  // The seats whose sequences this one may not overtake. Constant once the ring is formatted.
  SeatSet waitsFor = 0;
  Lease lease;
};

struct Seat {
  Padded<Sequence> sequence;
  Padded<SeatState> state;
};

struct RecordHeader {
  uint32_t lengthBytes;
  int32_t tag;
};

inline constexpr uint32_t kPadding = UINT32_MAX;

constexpr uint64_t recordBytes(uint64_t lengthBytes) {
  return (sizeof(RecordHeader) + lengthBytes + kAlignmentBytes - 1) & ~uint64_t{kAlignmentBytes - 1};
}

static_assert(sizeof(Padded<Header>) == 128 && sizeof(Seat) == 256 && sizeof(RecordHeader) == kAlignmentBytes);

}  // namespace waterspout::ring
