#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <stdexcept>

// What each side of a connection sends. Integers are little-endian.
//
//   +----------+-------------------------------------------------------------+
//   | Preamble | packets: a Hello, then any others. Inside TLS with a secret |
//   +----------+-------------------------------------------------------------+
//
// A packet.
//
//   0            4            8
//   +------------+------------+--------------------------+
//   | kind       | length     | body: `length` bytes     |
//   +------------+------------+--------------------------+
//
// The bodies of one lane's packets, joined, are the records of that lane's ring exactly as ring/layout.h draws them.
// A packet can end anywhere in a record, so control never waits for the rest of a long record of data.
//
// A frame is one record, or a record tagged kHeadTag and then records tagged kPieceTag: see src/link/ring-frames.ts.

namespace waterspout::transport {

static_assert(std::endian::native == std::endian::little);

using Bytes = std::span<const std::byte>;

// In the clear, so that a side with a secret and a side without one can both say what is wrong.
struct Preamble {
  std::array<char, 7> magic{'W', 'S', 'P', 'O', 'U', 'T', '1'};
  uint8_t hasSecret = 0;
};

// The lanes come first, so that their kinds are their indexes.
enum class PacketKind : uint32_t { kControl, kData, kHello, kHeartbeat, kEnd };
inline constexpr size_t kLanes = 2;

struct PacketHeader {
  PacketKind kind;
  uint32_t lengthBytes;
};

inline constexpr uint32_t kMaxHelloBytes = 4096;

inline constexpr int32_t kHeadTag = -1;
inline constexpr int32_t kPieceTag = -2;

struct Head {
  int32_t tag;
  uint32_t lengthBytes;
};

// The other side is not one of us, or broke the protocol. Trying again would not help.
class Refusal : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <typename Value>
Bytes bytesOf(const Value& value) {
  return std::as_bytes(std::span(&value, 1));
}

// Removes up to `count` bytes from the front of `bytes`, and returns them.
template <typename Byte>
std::span<Byte> takeUpTo(std::span<Byte>& bytes, size_t count) {
  const std::span<Byte> taken = bytes.first(std::min(count, bytes.size()));
  bytes = bytes.subspan(taken.size());
  return taken;
}

// A value whose bytes can arrive in any number of parts.
template <typename Value>
class Arriving {
 public:
  // True when `value` is whole. The next call starts another.
  [[nodiscard]] bool tryFill(Bytes& bytes) {
    const Bytes part = takeUpTo(bytes, sizeof(Value) - filledBytes_);
    std::ranges::copy(part, reinterpret_cast<std::byte*>(&value_) + filledBytes_);
    filledBytes_ += part.size();
    if (filledBytes_ < sizeof(Value)) return false;
    filledBytes_ = 0;
    return true;
  }

  [[nodiscard]] const Value& value() const { return value_; }

 private:
  Value value_{};
  size_t filledBytes_ = 0;
};

}  // namespace waterspout::transport
