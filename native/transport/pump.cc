#include "transport/pump.h"

#include <stdexcept>
#include <utility>

namespace waterspout::transport {

void Pump::start(std::unique_ptr<Stream> stream) {
  const std::scoped_lock lock(mutex_);
  if (stream_) throw std::logic_error("This link has a connection already.");
  if (outcome_) return;
  stream_ = std::move(stream);
  join();
}

void Pump::carry(std::unique_ptr<Lanes> lanes) {
  const std::scoped_lock lock(mutex_);
  if (lanes_) throw std::logic_error("This link has its rings already.");
  if (outcome_) return;
  lanes_ = std::move(lanes);
  for (IncomingLane& lane : lanes_->incoming) room_.watch(lane.end());
  join();
}

void Pump::adopt(Pump& other) {
  if (&other == this) throw std::logic_error("A link cannot be attached to itself.");
  const std::scoped_lock lock(mutex_, other.mutex_);
  if (stream_ || other.lanes_) throw std::logic_error("This link has a connection already.");
  const Outcome closed{Outcome::Kind::kBroken, kClosedHere};
  if (!outcome_) {
    stream_ = std::move(other.stream_);
    if (!stream_) end(other.outcome_.value_or(closed));
    join();
  }
  other.end(closed);
  other.settle();
}

void Pump::join() {
  if (stream_) {
    if (lanes_) stream_->attach(*lanes_);
    stream_->write();
    if (stream_->isStalled()) stream_->read();
  }
  settle();
}

template <typename Work>
void Pump::withStream(Work work) {
  const std::scoped_lock lock(mutex_);
  if (!stream_) return;
  work(*stream_);
  settle();
}

void Pump::sendHello(Bytes hello) {
  withStream([hello](Stream& stream) {
    stream.sendHello(hello);
    stream.write();
  });
}

void Pump::setEnding(Ending ending) {
  const std::scoped_lock lock(mutex_);
  if (lanes_) lanes_->ending = ending;
}

void Pump::read() {
  withStream([](Stream& stream) { stream.read(); });
}

void Pump::write() {
  withStream([](Stream& stream) { stream.write(); });
}

void Pump::beat(std::chrono::milliseconds elapsed) {
  withStream([elapsed](Stream& stream) { stream.beat(elapsed); });
}

void Pump::close(const std::string& reason) {
  const std::scoped_lock lock(mutex_);
  end({Outcome::Kind::kBroken, reason});
  settle();
}

void Pump::settle() {
  if (stream_ && hello_.empty() && stream_->inbox().hasHello()) {
    hello_.assign(stream_->inbox().hello().begin(), stream_->inbox().hello().end());
  }
  if (stream_ && stream_->outcome()) end(*stream_->outcome());

  Flags status = (hello_.empty() ? 0 : kHasHello) | (outcome_ ? kHasEnded : 0);
  Flags events = 0;
  if (stream_ && stream_->wantsToWrite()) status |= kWantsToWrite;
  if (stream_ && !stream_->isStalled()) {
    status |= kWantsToRead;
    room_.unpark();
  } else if (stream_ && !room_.tryPark()) {
    events = kRoomMade;
  }

  // Relaxed: it is stored only here, under the lock.
  const Flags changed = events | (status ^ status_.load(std::memory_order_relaxed));
  if (changed == 0) return;
  status_.store(status, std::memory_order_release);
  observers_.notify(changed);
}

void Pump::end(Outcome outcome) {
  if (outcome_) return;
  outcome_ = std::move(outcome);
  // A thread that is blocked may share the socket for a long time yet, and the other side should not wait for it.
  if (stream_) stream_->socket()->shutDownSending();
  stream_.reset();
  lanes_.reset();
}

std::shared_ptr<const Socket> Pump::socket() {
  const std::scoped_lock lock(mutex_);
  return stream_ ? stream_->socket() : nullptr;
}

std::vector<std::byte> Pump::hello() {
  const std::scoped_lock lock(mutex_);
  return hello_;
}

std::optional<Outcome> Pump::outcome() {
  const std::scoped_lock lock(mutex_);
  return outcome_;
}

}  // namespace waterspout::transport
