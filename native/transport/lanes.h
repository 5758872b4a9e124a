#pragma once

#include <array>
#include <cstdint>

#include "transport/incoming_lane.h"
#include "transport/outgoing_lane.h"

namespace waterspout::transport {

// Named from the application's side.
struct RingPair {
  ring::Ring outgoing;
  ring::Ring incoming;
};

// How far the application is with ending the link.
enum class Ending {
  kNotAsked,  // An End from the other side is answered at once.
  kDraining,  // It still has frames that did not fit the rings.
  kDrained,   // All of its frames are in the rings.
};

// The far end of a link's four rings, whose memory the caller keeps alive.
struct Lanes {
  Lanes(const RingPair& control, const RingPair& data, uint32_t maxFrameBytes)
      : outgoing{OutgoingLane(control.outgoing), OutgoingLane(data.outgoing)},
        incoming{IncomingLane(control.incoming, maxFrameBytes), IncomingLane(data.incoming, maxFrameBytes)} {}

  std::array<OutgoingLane, kLanes> outgoing;
  std::array<IncomingLane, kLanes> incoming;
  Ending ending = Ending::kNotAsked;
};

}  // namespace waterspout::transport
