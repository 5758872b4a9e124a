#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "transport/connection.h"

namespace waterspout::transport {

using Buffer = std::vector<std::byte>;

inline constexpr size_t kControl = 0;
inline constexpr size_t kData = 1;
inline constexpr uint32_t kMaxFrameBytes = 1 << 20;

struct Frame {
  int32_t tag;
  Buffer bytes;

  bool operator==(const Frame&) const = default;
};

inline Frame makeFrame(int32_t tag, size_t lengthBytes) {
  Frame frame{tag, Buffer(lengthBytes)};
  for (size_t at = 0; at < lengthBytes; ++at) frame.bytes[at] = static_cast<std::byte>(at % 251 + size_t(tag));
  return frame;
}

inline Buffer bufferOf(Bytes bytes) { return {bytes.begin(), bytes.end()}; }

// The application's end of one lane. It aborts on anything that the reader in JavaScript would not survive.
class TestLane {
 public:
  explicit TestLane(uint32_t capacityBytes)
      : rings{format(memory_[0], capacityBytes), format(memory_[1], capacityBytes)},
        writer_(rings.outgoing),
        reader_(rings.incoming, 0) {}

  bool trySend(const Frame& frame) {
    std::byte* payload = writer_.tryClaim(static_cast<uint32_t>(frame.bytes.size()), frame.tag);
    if (payload == nullptr) return false;
    std::copy(frame.bytes.begin(), frame.bytes.end(), payload);
    writer_.publish();
    return true;
  }

  void poll() {
    while (const std::optional<ring::Record> record = reader_.tryNext()) assemble(*record);
    reader_.release();
  }

 private:
  std::array<Buffer, 2> memory_;

 public:
  RingPair rings;
  std::vector<Frame> received;

 private:
  static ring::Ring format(Buffer& memory, uint32_t capacityBytes) {
    memory.resize(ring::Ring::memoryBytes(capacityBytes, 1));
    return ring::Ring::format(memory, capacityBytes, ring::Follows(1));
  }

  static void require(bool condition) {
    if (!condition) std::abort();
  }

  void assemble(const ring::Record& record) {
    const auto [payload, tag] = record;
    require((tag == kPieceTag) == (head_.lengthBytes > 0));
    if (tag == kHeadTag) {
      require(payload.size() == sizeof(Head));
      std::memcpy(&head_, payload.data(), sizeof(Head));
      require(head_.tag >= 0 && head_.lengthBytes > 0 && head_.lengthBytes <= kMaxFrameBytes);
    } else if (tag == kPieceTag) {
      pieces_.insert(pieces_.end(), payload.begin(), payload.end());
      require(pieces_.size() <= head_.lengthBytes);
      if (pieces_.size() == head_.lengthBytes)
        received.push_back({std::exchange(head_, {}).tag, std::exchange(pieces_, {})});
    } else {
      require(tag >= 0);
      received.push_back({tag, bufferOf(payload)});
    }
  }

  ring::Writer writer_;
  ring::Reader reader_;
  Head head_{};
  Buffer pieces_;
};

struct TestLanes {
  explicit TestLanes(uint32_t capacityBytes = ring::Ring::kMinCapacityBytes)
      : lanes{TestLane(capacityBytes), TestLane(capacityBytes)} {}

  [[nodiscard]] std::unique_ptr<Lanes> openFarEnd() const {
    return std::make_unique<Lanes>(lanes[kControl].rings, lanes[kData].rings, kMaxFrameBytes);
  }

  void poll() {
    for (TestLane& lane : lanes) lane.poll();
  }

  std::array<TestLane, kLanes> lanes;
};

struct SideSettings {
  std::optional<std::string> secret = std::nullopt;
  size_t batchBytes = 1 << 16;
  uint32_t ringBytes = ring::Ring::kMinCapacityBytes;
};

inline constexpr std::array kHello{std::byte{'h'}, std::byte{'i'}, std::byte{'!'}};

// A connection that has its hello and its lanes, and the application that reads them.
struct Side : TestLanes {
  Side(Role role, const SideSettings& settings)
      : TestLanes(settings.ringBytes), connection(role, settings.secret, settings.batchBytes) {
    connection.attach(*farEnd);
    connection.sendHello(kHello);
  }

  // All that it has to send, as a socket that takes `partBytes` at a time would get it.
  Buffer output(size_t partBytes = SIZE_MAX) {
    Buffer bytes;
    for (auto pieces = connection.pending(); !pieces.empty(); pieces = connection.pending()) {
      size_t roomBytes = partBytes;
      for (Bytes piece : pieces) {
        const Bytes part = takeUpTo(piece, roomBytes);
        bytes.insert(bytes.end(), part.begin(), part.end());
        roomBytes -= part.size();
      }
      connection.markSent(partBytes - roomBytes);
    }
    return bytes;
  }

  // Reads its lanes only when the connection stalls, and at the end.
  void input(Bytes bytes, size_t partBytes = SIZE_MAX) {
    while (!bytes.empty()) {
      const std::span<std::byte> space = connection.space();
      const Bytes part = takeUpTo(bytes, std::min(partBytes, space.size()));
      std::ranges::copy(part, space.begin());
      connection.markReceived(part.size());
      while (!connection.tryDigest()) poll();
    }
    poll();
  }

  std::unique_ptr<Lanes> farEnd = openFarEnd();
  Connection connection;
};

// Passes bytes both ways until neither side has any.
inline void converse(Side& one, Side& other, size_t partBytes = SIZE_MAX) {
  for (bool moved = true; moved;) {
    const Buffer there = one.output(partBytes);
    other.input(there, partBytes);
    const Buffer back = other.output(partBytes);
    one.input(back, partBytes);
    moved = !there.empty() || !back.empty();
  }
}

}  // namespace waterspout::transport
