#pragma once

#include <algorithm>
#include <cassert>
#include <cstddef>
#include <cstdint>

#include "ring/end.h"

namespace waterspout::ring {

// The one writer of a ring. It claims any number of records, fills them, and publishes them all with one store.
class Writer final : public End {
 public:
  explicit Writer(const Ring& ring) : End(ring, kWriterSeat), claimed_(sequence()), limit_(claimed_) {}

  // Padding is shorter than the record that follows it, so a record of half the ring fits wherever the lap ends.
  [[nodiscard]] uint32_t maxRecordBytes() const {
    return (ring().capacityBytes() / 2) - uint32_t{sizeof(RecordHeader)};
  }

  // The next record's payload, or null if the ring has no room for it yet. Room is made only from records that
  // have been published, so publish before waiting for it.
  [[nodiscard]] std::byte* tryClaim(uint32_t lengthBytes, int32_t tag) {
    assert(lengthBytes <= maxRecordBytes());
    const uint64_t bytes = recordBytes(lengthBytes);
    if (claimed_ + bytes > limit_ && !tryMakeRoom(bytes)) [[unlikely]] {
      return nullptr;
    }
    RecordHeader* header = ring().recordAt(claimed_);
    claimed_ += bytes;
    *header = {lengthBytes, tag};
    return reinterpret_cast<std::byte*>(header + 1);
  }

  void publish() { advanceTo(claimed_); }

  [[nodiscard]] bool isReady() override { return isWaiting() && startOf(refusedBytes_) + refusedBytes_ <= gate(); }

 private:
  [[nodiscard]] bool isWaiting() const override { return refusedBytes_ != 0; }

  // The sequence from which records would overwrite some that a reader still needs.
  [[nodiscard]] uint64_t gate() const { return barrier().slowest() + ring().capacityBytes(); }

  [[nodiscard]] uint64_t startOf(uint64_t bytes) const {
    const uint64_t endOfLap = ring().endOfLap(claimed_);
    return claimed_ + bytes > endOfLap ? endOfLap : claimed_;
  }

  bool tryMakeRoom(uint64_t bytes) {
    const uint64_t start = startOf(bytes);
    const uint64_t gateNow = gate();
    if (start + bytes > gateNow) {
      refusedBytes_ = bytes;
      limit_ = claimed_;  // Sends the next claim here too, however small, so that the fast path has no flag to clear.
      startWaiting();
      return false;
    }
    if (start != claimed_) *ring().recordAt(claimed_) = {kPadding, 0};
    claimed_ = start;
    limit_ = std::min(gateNow, ring().endOfLap(start));
    refusedBytes_ = 0;
    return true;
  }

  uint64_t claimed_;
  // The cached gate or the end of the lap, whichever is nearer. Up to here, a claim looks at no other thread's data.
  uint64_t limit_;
  // The size of the last claim if it failed, or else 0.
  uint64_t refusedBytes_ = 0;
};

}  // namespace waterspout::ring
