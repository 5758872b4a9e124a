#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>

#include "transport/byte_queue.h"
#include "transport/inbox.h"
#include "transport/outbox.h"
#include "transport/tls.h"

namespace waterspout::transport {

// One side of the protocol in wire.h, as a state machine with no I/O and no clock. After a Refusal, all that is left
// to do is to send `farewell`.
class Connection {
 public:
  Connection(Role role, const std::optional<std::string>& secret, size_t batchBytes);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  // Until it has lanes, it stalls at the first frame.
  void attach(Lanes& lanes) { lanes_ = &lanes; }

  // Bytes in: fill some of `space`, and report how much. Not while `tryDigest` is stalled.
  [[nodiscard]] std::span<std::byte> space();
  void markReceived(size_t count) { arrived_.commit(count); }
  // Moves what has been received into the lanes. False if it stalled for want of room. Throws Refusal.
  [[nodiscard]] bool tryDigest();

  // Bytes out: send some of `pending`, and report how much. Throws Refusal.
  [[nodiscard]] std::span<const Bytes> pending();
  void markSent(size_t count);
  [[nodiscard]] Bytes farewell() const { return leaving_.bytes(); }

  void sendHello(Bytes hello) { outbox_.sendHello(hello); }
  void sendHeartbeat() { outbox_.sendHeartbeat(); }

  [[nodiscard]] const Inbox& inbox() const { return inbox_; }
  [[nodiscard]] bool isEstablished() const { return inbox_.hasHello() && outbox_.hasSentHello(); }
  // Each side has sent its End, and this one has nothing more to send.
  [[nodiscard]] bool isFinished() const { return inbox_.hasEnded() && outbox_.hasSentEnd() && leaving_.isEmpty(); }

 private:
  bool tryReadPreamble();
  bool tryParse(ByteQueue& plaintext);

  Lanes* lanes_ = nullptr;
  Inbox inbox_;
  Outbox outbox_;
  Arriving<Preamble> preamble_;
  bool hasPreamble_ = false;
  ByteQueue arrived_;
  ByteQueue decrypted_;
  // The preamble and all ciphertext. Plain packets go straight from the rings.
  ByteQueue leaving_;
  Bytes leavingPiece_;
  std::optional<Tls> tls_;
};

}  // namespace waterspout::transport
