#include "transport/outbox.h"

#include <stdexcept>
#include <utility>

namespace waterspout::transport {

void Outbox::sendHello(Bytes hello) {
  if (!hello_.empty()) throw std::logic_error("This connection has sent its hello already.");
  if (hello.empty() || hello.size() > kMaxHelloBytes) throw std::invalid_argument("A hello has from 1 to 4096 bytes.");
  hello_.assign(hello.begin(), hello.end());
}

std::span<const Bytes> Outbox::pending(Lanes* lanes) {
  if (pieces_.empty() && !hello_.empty()) gather(lanes);
  return pieces_;
}

void Outbox::markSent(size_t count, Lanes* lanes) {
  for (Bytes& piece : pieces_) count -= takeUpTo(piece, count).size();
  std::erase_if(pieces_, [](Bytes piece) { return piece.empty(); });
  if (!pieces_.empty() || lanes == nullptr) return;
  for (OutgoingLane& lane : lanes->outgoing) lane.release();
}

void Outbox::gather(Lanes* lanes) {
  if (stage_ == Stage::kBeforeHello) {
    addHeader(PacketKind::kHello, hello_.size());
    pieces_.emplace_back(hello_);
    stage_ = Stage::kOpen;
  }
  if (std::exchange(owesHeartbeat_, false)) addHeader(PacketKind::kHeartbeat);
  if (stage_ == Stage::kEnded || (lanes != nullptr && !gatherLanes(*lanes))) return;

  const Ending ending = lanes == nullptr ? Ending::kNotAsked : lanes->ending;
  if (ending == Ending::kDrained || (ending == Ending::kNotAsked && isEndAwaited_)) {
    addHeader(PacketKind::kEnd);
    stage_ = Stage::kEnded;
  }
}

bool Outbox::gatherLanes(Lanes& lanes) {
  size_t budgetBytes = batchBytes_;
  for (size_t lane = 0; lane < kLanes; ++lane) {
    PacketHeader& header = addHeader(static_cast<PacketKind>(lane));
    header.lengthBytes = static_cast<uint32_t>(lanes.outgoing[lane].take(budgetBytes, pieces_));
    if (header.lengthBytes == 0) pieces_.pop_back();
    budgetBytes -= header.lengthBytes;
  }
  return budgetBytes > 0;
}

PacketHeader& Outbox::addHeader(PacketKind kind, size_t lengthBytes) {
  PacketHeader& header = headers_[static_cast<size_t>(kind)];
  header = {kind, static_cast<uint32_t>(lengthBytes)};
  pieces_.push_back(bytesOf(header));
  return header;
}

}  // namespace waterspout::transport
