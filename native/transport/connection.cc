#include "transport/connection.h"

namespace waterspout::transport {
namespace {

// Long enough to spread the cost of a system call, and short enough to stay in the core's cache.
constexpr size_t kReadBytes = size_t{128} * 1024;

}  // namespace

Connection::Connection(Role role, const std::optional<std::string>& secret, size_t batchBytes) : outbox_(batchBytes) {
  leaving_.append(bytesOf(Preamble{.hasSecret = static_cast<uint8_t>(secret.has_value())}));
  if (!secret) return;
  tls_.emplace(role, *secret, arrived_, leaving_);
  // The dialler's first flight leaves with its preamble.
  if (role == Role::kDialler) static_cast<void>(tls_->tryAuthenticate());
}

std::span<std::byte> Connection::space() { return arrived_.reserve(isEstablished() ? kReadBytes : kMaxHelloBytes); }

bool Connection::tryDigest() {
  if (!tryReadPreamble()) return true;
  if (!tls_) return tryParse(arrived_);
  if (!tls_->tryAuthenticate()) return true;
  do {
    if (!tryParse(decrypted_)) return false;
  } while (tls_->tryDecrypt(decrypted_));
  return true;
}

bool Connection::tryReadPreamble() {
  if (hasPreamble_) return true;
  Bytes bytes = arrived_.bytes();
  hasPreamble_ = preamble_.tryFill(bytes);
  arrived_.drop(arrived_.bytes().size() - bytes.size());
  if (!hasPreamble_) return false;

  const auto [magic, hasSecret] = preamble_.value();
  if (magic != Preamble().magic || hasSecret > 1) throw Refusal("the other side does not speak Waterspout's protocol");
  if (hasSecret == 1 && !tls_) throw Refusal("the other side has a secret, and this side has none");
  if (hasSecret == 0 && tls_) throw Refusal("this side has a secret, and the other side has none");
  return true;
}

bool Connection::tryParse(ByteQueue& plaintext) {
  Bytes bytes = plaintext.bytes();
  const bool hadRoom = inbox_.tryConsume(bytes, lanes_);
  plaintext.drop(plaintext.bytes().size() - bytes.size());
  if (inbox_.hasEnded()) outbox_.answerEnd();
  return hadRoom;
}

std::span<const Bytes> Connection::pending() {
  if (leaving_.isEmpty()) {
    if (!tls_) return outbox_.pending(lanes_);
    if (tls_->isAuthenticated()) outbox_.markSent(tls_->encrypt(outbox_.pending(lanes_)), lanes_);
    if (leaving_.isEmpty()) return {};
  }
  leavingPiece_ = leaving_.bytes();
  return {&leavingPiece_, 1};
}

void Connection::markSent(size_t count) {
  if (leaving_.isEmpty()) {
    outbox_.markSent(count, lanes_);
  } else {
    leaving_.drop(count);
  }
}

}  // namespace waterspout::transport
