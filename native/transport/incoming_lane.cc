#include "transport/incoming_lane.h"

#include <algorithm>
#include <cstring>
#include <string>

namespace waterspout::transport {
namespace {

// Several pieces fit the ring at once, so the reader copies one out while the next is copied in.
constexpr uint32_t kPiecesPerRecord = 4;

void require(bool condition) {
  if (!condition) throw Refusal("the other side sent a malformed frame");
}

}  // namespace

bool IncomingLane::tryConsume(Bytes& bytes) {
  while (tryStep(bytes)) {
  }
  return step_ != Step::kAnnounce && step_ != Step::kClaim;
}

bool IncomingLane::tryStep(Bytes& bytes) {
  switch (step_) {
    case Step::kHeader:
      if (!header_.tryFill(bytes)) return false;
      beginRecord(header_.value());
      return true;
    case Step::kHead:
      if (!arrivingHead_.tryFill(bytes)) return false;
      beginPieces(arrivingHead_.value());
      awaitedPieceBytes_ = head_.lengthBytes;
      return true;
    case Step::kAnnounce:
      return tryAnnounce();
    case Step::kClaim:
      return tryClaim();
    case Step::kCopy:
      return tryCopy(bytes);
    case Step::kPadding:
      paddingBytes_ -= takeUpTo(bytes, paddingBytes_).size();
      if (paddingBytes_ == 0) step_ = Step::kHeader;
      return paddingBytes_ == 0;
  }
  return false;
}

void IncomingLane::beginRecord(ring::RecordHeader header) {
  const auto [lengthBytes, tag] = header;
  require((tag == kPieceTag) == (awaitedPieceBytes_ > 0));
  if (tag == kHeadTag) {
    require(lengthBytes == sizeof(Head));
    step_ = Step::kHead;
    return;
  }
  tag_ = tag;
  unclaimedBytes_ = lengthBytes;
  paddingBytes_ = ring::recordBytes(lengthBytes) - sizeof(header) - lengthBytes;
  step_ = Step::kClaim;
  if (tag == kPieceTag) {
    require(lengthBytes > 0 && lengthBytes <= awaitedPieceBytes_);
    awaitedPieceBytes_ -= lengthBytes;
  } else if (lengthBytes > writer_.maxRecordBytes()) {
    beginPieces({tag, lengthBytes});
  } else {
    checkFrame({tag, lengthBytes});
  }
}

void IncomingLane::beginPieces(Head head) {
  checkFrame(head);
  require(head.lengthBytes > 0);
  head_ = head;
  tag_ = kPieceTag;
  step_ = Step::kAnnounce;
}

void IncomingLane::checkFrame(Head head) const {
  require(head.tag >= 0);
  if (head.lengthBytes <= maxFrameBytes_) return;
  throw Refusal("the other side announced a frame of " + std::to_string(head.lengthBytes) +
                " bytes, and the limit is " + std::to_string(maxFrameBytes_));
}

bool IncomingLane::tryAnnounce() {
  std::byte* payload = writer_.tryClaim(sizeof(Head), kHeadTag);
  if (payload == nullptr) return false;
  std::memcpy(payload, &head_, sizeof(Head));
  writer_.publish();
  step_ = unclaimedBytes_ > 0 ? Step::kClaim : Step::kHeader;
  return true;
}

bool IncomingLane::tryClaim() {
  const uint32_t lengthBytes =
      tag_ == kPieceTag ? std::min(unclaimedBytes_, writer_.maxRecordBytes() / kPiecesPerRecord) : unclaimedBytes_;
  std::byte* payload = writer_.tryClaim(lengthBytes, tag_);
  if (payload == nullptr) return false;
  unclaimedBytes_ -= lengthBytes;
  unfilled_ = {payload, lengthBytes};
  step_ = Step::kCopy;
  return true;
}

bool IncomingLane::tryCopy(Bytes& bytes) {
  const Bytes part = takeUpTo(bytes, unfilled_.size());
  std::ranges::copy(part, takeUpTo(unfilled_, part.size()).begin());
  if (!unfilled_.empty()) return false;
  writer_.publish();
  step_ = unclaimedBytes_ > 0 ? Step::kClaim : Step::kPadding;
  return true;
}

}  // namespace waterspout::transport
