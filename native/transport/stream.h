#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>

#include "transport/connection.h"
#include "transport/socket.h"

namespace waterspout::transport {

struct StreamSettings {
  std::optional<std::string> secret;
  size_t batchBytes;
  std::chrono::milliseconds heartbeatTimeout;
};

struct Outcome {
  enum class Kind { kFinished, kBroken, kRefused };
  Kind kind;
  std::string reason;
};

// A Connection on a Socket, for one thread at a time. No call blocks, and each does a bounded amount of work.
//
// A clean end: each side sends End after its last frame, shuts down its half of the socket once it has also seen the
// other's End, and reads to the end of the stream. To close any sooner would answer the other side's next heartbeat
// with a reset, which destroys whatever the kernel had not yet delivered.
class Stream {
 public:
  Stream(Socket socket, Role role, const StreamSettings& settings);

  void attach(Lanes& lanes);
  void sendHello(Bytes hello) { connection_.sendHello(hello); }

  void read();
  void write();
  // Reads, sends a heartbeat, and judges the other side's silence.
  void beat(std::chrono::milliseconds elapsed);

  // Stalled means that reading waits for room in a lane, not for the socket.
  [[nodiscard]] bool isStalled() const { return isStalled_; }
  [[nodiscard]] bool wantsToWrite() const { return wantsToWrite_; }
  [[nodiscard]] const Inbox& inbox() const { return connection_.inbox(); }
  // Once there is one, the stream is of no more use.
  [[nodiscard]] const std::optional<Outcome>& outcome() const { return outcome_; }
  // Whoever polls the socket shares it, so that its number cannot be reused under them.
  [[nodiscard]] std::shared_ptr<const Socket> socket() const { return socket_; }

 private:
  template <typename Work>
  void attempt(Work work);
  void receive();
  void send();
  void discardUnsent();
  void endOfInput(const std::optional<std::string>& error);

  std::shared_ptr<Socket> socket_;
  Connection connection_;
  Lanes* lanes_ = nullptr;
  std::chrono::milliseconds heartbeatTimeout_;
  std::chrono::milliseconds silence_{0};
  bool hasHeard_ = false;
  bool isStalled_ = false;
  bool wantsToWrite_ = false;
  bool isShutDown_ = false;
  bool hasDiscarded_ = false;
  // Kept until reading ends too, so that what arrived before the failure is not lost.
  std::optional<std::string> sendError_;
  std::optional<Outcome> outcome_;
};

}  // namespace waterspout::transport
