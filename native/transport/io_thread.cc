#include "transport/io_thread.h"

#include <array>

namespace waterspout::transport {

IoThread::Member::Member(IoThread& thread, std::shared_ptr<Pump> driven)
    : pump(std::move(driven)), entry(pump->observers(), thread.direction_, [this, &thread] {
        isDue = true;
        thread.rouse();
      }) {}

IoThread::~IoThread() {
  {
    const std::scoped_lock lock(mutex_);
    isStopping_ = true;
  }
  rouse();
  thread_.join();
}

void IoThread::add(std::shared_ptr<Pump> pump) {
  {
    const std::scoped_lock lock(mutex_);
    newcomers_.push_back(std::move(pump));
  }
  rouse();
}

void IoThread::rouse() {
  if (isRoused_.exchange(true)) return;
  const Bytes ring = bytesOf(direction_);
  static_cast<void>(bell_.first.send({&ring, 1}));
}

void IoThread::run() {
  while (tryTakeNewcomers()) {
    for (Member& member : members_) drive(member);
    members_.remove_if([](const Member& member) { return (member.pump->status() & Pump::kHasEnded) != 0; });
    sleep();
  }
}

bool IoThread::tryTakeNewcomers() {
  const std::scoped_lock lock(mutex_);
  for (std::shared_ptr<Pump>& pump : newcomers_) members_.emplace_back(*this, std::move(pump));
  newcomers_.clear();
  return !isStopping_;
}

void IoThread::drive(Member& member) const {
  if (!member.isDue.exchange(false)) return;
  if (direction_ == Pump::kReading) {
    member.pump->read();
  } else {
    member.pump->write();
  }
  if (!member.socket) member.socket = member.pump->socket();
}

void IoThread::sleep() {
  const auto event = static_cast<int16_t>(direction_ == Pump::kReading ? POLLIN : POLLOUT);
  polled_.clear();
  for (const Member& member : members_) {
    const bool isWanted = member.socket && (member.pump->status() & direction_) != 0;
    polled_.push_back({isWanted ? member.socket->descriptor() : -1, event, 0});
  }
  polled_.push_back({bell_.second.descriptor(), POLLIN, 0});
  if (poll(polled_.data(), static_cast<nfds_t>(polled_.size()), -1) <= 0) return;

  auto result = polled_.begin();
  for (Member& member : members_) {
    if ((result++)->revents != 0) member.isDue = true;
  }
  if (result->revents == 0) return;
  std::array<std::byte, sizeof(Flags)> ring{};
  static_cast<void>(bell_.second.tryReceive(ring));
  isRoused_ = false;
}

}  // namespace waterspout::transport
