#include "ring/end.h"

#include <stdexcept>
#include <utility>

#include "ring/fence.h"
#include "ring/waiter.h"

namespace waterspout::ring {

End::End(const Ring& ring, size_t seat) : ring_(ring), seat_(ring.seats()[seat]), self_(only(seat)) {
  const std::span<Seat> seats = ring.seats();
  for (size_t other = 0; other < seats.size(); ++other) {
    if (ring.waitsFor(other, seat)) behind_.push_back(&seats[other].state);
    if (!ring.waitsFor(seat, other)) continue;
    ahead_.push_back(&seats[other].state);
    barrier_.add(seats[other].sequence);
  }
  if (!seat_.state.lease.tryTake()) {
    throw std::logic_error(seat == kWriterSeat ? "This ring already has its one writer."
                                               : "This reader of the ring is already open.");
  }
  announced_ = sequence();
}

End::~End() {
  if (waiter_ != nullptr) waiter_->unwatch(*this);
  seat_.state.lease.giveBack();
}

void End::startWaiting() {
  if (waiter_ != nullptr) waiter_->joinPark(*this);
}

void End::wakeSleepers(uint64_t sequence) {
  if (std::exchange(announced_, sequence) == sequence) return;
  if (++quietAdvances_ == kQuietAdvances) {
    quietAdvances_ = 0;
    if (canFenceAllThreads()) seat_.state.notices.clear();
  }
  fenceThisThread();
  for (SeatState* other : behind_) {
    if (other->sleeper.tryWake()) quietAdvances_ = 0;
  }
}

bool End::tryGiveNotice() {
  bool isNews = false;
  for (SeatState* other : ahead_) isNews |= other->notices.tryGive(self_);
  return isNews;
}

}  // namespace waterspout::ring
