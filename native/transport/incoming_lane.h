#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "ring/writer.h"
#include "transport/wire.h"

namespace waterspout::transport {

// Turns a stream of bytes back into a ring's records. It cuts up those that are too long for this ring, and checks
// them all, so that the ring's reader can trust what it finds.
class IncomingLane {
 public:
  IncomingLane(const ring::Ring& ring, uint32_t maxFrameBytes) : writer_(ring), maxFrameBytes_(maxFrameBytes) {}

  // Takes all of `bytes`, or returns false at the point where the ring has no room. Throws Refusal.
  [[nodiscard]] bool tryConsume(Bytes& bytes);

  // Ready when a `tryConsume` that failed can go on.
  ring::End& end() { return writer_; }

 private:
  enum class Step { kHeader, kHead, kAnnounce, kClaim, kCopy, kPadding };

  // False if it needs more bytes, or room.
  bool tryStep(Bytes& bytes);
  void beginRecord(ring::RecordHeader header);
  void beginPieces(Head head);
  void checkFrame(Head head) const;
  bool tryAnnounce();
  bool tryClaim();
  bool tryCopy(Bytes& bytes);

  ring::Writer writer_;
  uint32_t maxFrameBytes_;
  Step step_ = Step::kHeader;
  Arriving<ring::RecordHeader> header_;
  Arriving<Head> arrivingHead_;
  Head head_{};
  // Of the frame that the other side sends in pieces.
  uint32_t awaitedPieceBytes_ = 0;
  // Of the other side's latest record.
  int32_t tag_ = 0;
  uint32_t unclaimedBytes_ = 0;
  size_t paddingBytes_ = 0;
  std::span<std::byte> unfilled_;
};

}  // namespace waterspout::transport
