#include "transport/stream.h"

#include <exception>
#include <system_error>
#include <utility>

namespace waterspout::transport {
namespace {

// After this much in one call, other sockets and the other direction get their turn.
constexpr size_t kTurnBytes = size_t{4} << 20;

}  // namespace

Stream::Stream(Socket socket, Role role, const StreamSettings& settings)
    : socket_(std::make_shared<Socket>(std::move(socket))),
      connection_(role, settings.secret, settings.batchBytes),
      heartbeatTimeout_(settings.heartbeatTimeout) {}

void Stream::attach(Lanes& lanes) {
  lanes_ = &lanes;
  connection_.attach(lanes);
}

template <typename Work>
void Stream::attempt(Work work) {
  if (outcome_ || !socket_->isSettled()) return;
  try {
    work();
  } catch (const Refusal& refusal) {
    outcome_ = {Outcome::Kind::kRefused, refusal.what()};
    const Bytes farewell = connection_.farewell();
    try {
      static_cast<void>(socket_->send({&farewell, 1}));
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): nobody is left to tell.
    }
  } catch (const std::system_error& error) {
    endOfInput(sendError_.value_or(error.code().message()));
  } catch (const std::exception& error) {
    outcome_ = {Outcome::Kind::kBroken, error.what()};
  }
}

void Stream::read() {
  const bool wasEstablished = connection_.isEstablished();
  attempt([this] { receive(); });
  // Only the handshake and an End call for an answer.
  if (!wasEstablished || inbox().hasEnded()) write();
}

void Stream::receive() {
  if (isStalled_) isStalled_ = !connection_.tryDigest();
  for (size_t totalBytes = 0; !isStalled_ && totalBytes < kTurnBytes;) {
    const std::span<std::byte> space = connection_.space();
    const std::optional<size_t> count = socket_->tryReceive(space);
    if (!count) return;
    if (*count == 0) return endOfInput(sendError_);
    hasHeard_ = true;
    connection_.markReceived(*count);
    isStalled_ = !connection_.tryDigest();
    if (*count < space.size()) return;
    totalBytes += *count;
  }
}

void Stream::endOfInput(const std::optional<std::string>& error) {
  const bool awaitsAnswer = lanes_ != nullptr && lanes_->ending != Ending::kNotAsked;
  discardUnsent();
  if (!inbox().hasEnded() || (awaitsAnswer && (error || !connection_.isFinished()))) {
    outcome_ = {Outcome::Kind::kBroken, error.value_or("the other side closed the connection")};
  } else if (awaitsAnswer && hasDiscarded_) {
    outcome_ = {Outcome::Kind::kBroken, "the other side ended the link before this side had sent everything"};
  } else {
    outcome_ = {Outcome::Kind::kFinished, ""};
  }
}

void Stream::discardUnsent() {
  if (lanes_ == nullptr) return;
  for (OutgoingLane& lane : lanes_->outgoing) hasDiscarded_ |= lane.discard();
}

void Stream::write() {
  wantsToWrite_ = true;
  attempt([this] {
    try {
      if (!sendError_ && !isShutDown_) send();
    } catch (const std::system_error& error) {
      sendError_ = error.code().message();
    }
    if (!sendError_ && !isShutDown_) return;
    wantsToWrite_ = false;
    discardUnsent();
  });
}

void Stream::send() {
  for (size_t totalBytes = 0; totalBytes < kTurnBytes;) {
    const std::span<const Bytes> pieces = connection_.pending();
    if (pieces.empty()) {
      wantsToWrite_ = false;
      isShutDown_ = connection_.isFinished();
      if (isShutDown_) socket_->shutDownSending();
      return;
    }
    const size_t count = socket_->send(pieces);
    if (count == 0) return;
    connection_.markSent(count);
    totalBytes += count;
  }
}

void Stream::beat(std::chrono::milliseconds elapsed) {
  read();
  if (!connection_.isEstablished()) return;
  connection_.sendHeartbeat();
  write();
  // While this side is stalled, the other's heartbeats wait behind its data, and silence proves nothing.
  silence_ = std::exchange(hasHeard_, false) || isStalled_ ? std::chrono::milliseconds(0) : silence_ + elapsed;
  if (outcome_ || silence_ < heartbeatTimeout_) return;
  endOfInput("nothing was heard from the other side for " + std::to_string(heartbeatTimeout_.count()) + " ms");
}

}  // namespace waterspout::transport
