#include "ring/end.h"

#include <stdexcept>

#include "ring/waiter.h"

namespace waterspout::ring {

End::End(const Ring& ring, size_t seat) : ring_(ring), seat_(ring.seats()[seat]) {
  const std::span<Seat> seats = ring.seats();
  for (size_t other = 0; other < seats.size(); ++other) {
    if (ring.waitsFor(seat, other)) barrier_.add(seats[other].sequence);
    if (ring.waitsFor(other, seat) && ring.allowsParking()) sleepers_.add(seats[other].state.sleeper);
  }
  if (!seat_.state.lease.tryTake()) {
    throw std::logic_error(seat == kWriterSeat ? "This ring already has its one writer."
                                               : "This reader of the ring is already open.");
  }
  sequence_ = seat_.sequence.get();
}

End::~End() {
  if (waiter_ != nullptr) waiter_->unwatch(*this);
  seat_.state.lease.giveBack();
}

void End::startWaiting() {
  if (waiter_ != nullptr) waiter_->joinPark(*this);
}

}  // namespace waterspout::ring
