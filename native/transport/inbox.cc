#include "transport/inbox.h"

namespace waterspout::transport {

bool Inbox::tryConsume(Bytes& bytes, Lanes* lanes) {
  while (isStalled_ || !bytes.empty()) {
    if (isStalled_ || awaitedBytes_ > 0) {
      isStalled_ = !tryConsumeBody(bytes, lanes);
      if (isStalled_) return false;
    } else if (header_.tryFill(bytes)) {
      beginPacket(header_.value());
    }
  }
  return true;
}

void Inbox::beginPacket(PacketHeader header) {
  if (!isExpected(header)) throw Refusal("the other side sent a malformed packet");
  kind_ = header.kind;
  awaitedBytes_ = header.lengthBytes;
  if (kind_ == PacketKind::kEnd) hasEnded_ = true;
}

bool Inbox::isExpected(PacketHeader header) const {
  const auto [kind, lengthBytes] = header;
  if (!hasHello_) return kind == PacketKind::kHello && lengthBytes > 0 && lengthBytes <= kMaxHelloBytes;
  if (kind == PacketKind::kHeartbeat) return lengthBytes == 0;
  if (hasEnded_) return false;
  return kind == PacketKind::kEnd ? lengthBytes == 0 : static_cast<size_t>(kind) < kLanes;
}

bool Inbox::tryConsumeBody(Bytes& bytes, Lanes* lanes) {
  if (kind_ == PacketKind::kHello) {
    const Bytes part = takeUpTo(bytes, awaitedBytes_);
    hello_.insert(hello_.end(), part.begin(), part.end());
    awaitedBytes_ -= part.size();
    hasHello_ = awaitedBytes_ == 0;
    return true;
  }
  if (lanes == nullptr) return false;
  const size_t offeredBytes = std::min(awaitedBytes_, bytes.size());
  Bytes body = bytes.first(offeredBytes);
  const bool hadRoom = lanes->incoming[static_cast<size_t>(kind_)].tryConsume(body);
  awaitedBytes_ -= takeUpTo(bytes, offeredBytes - body.size()).size();
  return hadRoom;
}

}  // namespace waterspout::transport
