#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "transport/lanes.h"
#include "transport/wire.h"

namespace waterspout::transport {

// Gathers packets into batches that point into the rings. Nothing leaves before the Hello.
class Outbox {
 public:
  explicit Outbox(size_t batchBytes) : batchBytes_(batchBytes) {}

  void sendHello(Bytes hello);
  void sendHeartbeat() { owesHeartbeat_ = true; }
  void answerEnd() { isEndAwaited_ = true; }

  // What is left of the current batch, or else a new one. Empty if there is nothing to send.
  [[nodiscard]] std::span<const Bytes> pending(Lanes* lanes);
  void markSent(size_t count, Lanes* lanes);

  [[nodiscard]] bool hasSentHello() const { return stage_ != Stage::kBeforeHello; }
  [[nodiscard]] bool hasSentEnd() const { return stage_ == Stage::kEnded && pieces_.empty(); }

 private:
  enum class Stage { kBeforeHello, kOpen, kEnded };

  void gather(Lanes* lanes);
  // True if that left the lanes empty.
  bool gatherLanes(Lanes& lanes);
  PacketHeader& addHeader(PacketKind kind, size_t lengthBytes = 0);

  size_t batchBytes_;
  Stage stage_ = Stage::kBeforeHello;
  std::vector<std::byte> hello_;
  bool owesHeartbeat_ = false;
  bool isEndAwaited_ = false;
  // A batch has at most one packet of each kind.
  std::array<PacketHeader, static_cast<size_t>(PacketKind::kEnd) + 1> headers_{};
  std::vector<Bytes> pieces_;
};

}  // namespace waterspout::transport
