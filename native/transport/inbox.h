#pragma once

#include <cstddef>
#include <vector>

#include "transport/lanes.h"
#include "transport/wire.h"

namespace waterspout::transport {

// Parses packets, however their bytes are split.
class Inbox {
 public:
  // Takes all of `bytes`, or returns false at the point where a lane has no room or there are no lanes yet.
  // Throws Refusal.
  [[nodiscard]] bool tryConsume(Bytes& bytes, Lanes* lanes);

  [[nodiscard]] bool hasHello() const { return hasHello_; }
  [[nodiscard]] Bytes hello() const { return hello_; }
  [[nodiscard]] bool hasEnded() const { return hasEnded_; }

 private:
  void beginPacket(PacketHeader header);
  [[nodiscard]] bool isExpected(PacketHeader header) const;
  bool tryConsumeBody(Bytes& bytes, Lanes* lanes);

  Arriving<PacketHeader> header_;
  PacketKind kind_ = PacketKind::kHello;
  size_t awaitedBytes_ = 0;
  // Not the same as awaiting bytes: an empty record can wait for room after its packet's last byte.
  bool isStalled_ = false;
  std::vector<std::byte> hello_;
  bool hasHello_ = false;
  bool hasEnded_ = false;
};

}  // namespace waterspout::transport
