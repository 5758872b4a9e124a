#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "ring/end.h"

namespace waterspout::ring {

struct Record {
  // Writable, so that a reader can leave a result for those that follow it.
  std::span<std::byte> payload;
  int32_t tag;
};

// One of a ring's readers. It sees every record, in order, once the readers that it follows have released it.
class Reader final : public End {
 public:
  Reader(const Ring& ring, uint32_t reader)
      : End(ring, ring.seatOfReader(reader)), next_(sequence()), available_(next_) {}

  // The record stays valid until `release`.
  [[nodiscard]] std::optional<Record> tryNext() {
    if (!isReady()) return std::nullopt;
    return take();
  }

  // Whether `tryNext` has a record that an earlier look found, and so will not look at another thread's sequence.
  [[nodiscard]] bool hasSeenMore() const { return next_ < available_; }

  // Hands back every record that `tryNext` has returned.
  void release() { advanceTo(next_); }

  // Hands back only the records that had been returned when `position` had that value.
  void releaseTo(uint64_t earlierPosition) { advanceTo(earlierPosition); }
  [[nodiscard]] uint64_t position() const { return next_; }

  [[nodiscard]] bool isReady() override {
    if (!hasSeenMore()) available_ = barrier().slowest();
    return hasSeenMore();
  }

 private:
  [[nodiscard]] bool isWaiting() const override { return true; }

  Record take() {
    RecordHeader* header = ring().recordAt(next_);
    // The step comes from the last record, behind a branch. So where lengths repeat, the processor goes on to the
    // next record without waiting for this header to arrive from the writer's cache.
    if (header->lengthBytes != lengthBytes_) [[unlikely]] {
      // Padding is claimed, published and released together with the record after it, so that record is there.
      if (header->lengthBytes == kPadding) {
        next_ = ring().endOfLap(next_);
        header = ring().recordAt(next_);
      }
      lengthBytes_ = header->lengthBytes;
      stepBytes_ = recordBytes(lengthBytes_);
    }
    next_ += stepBytes_;
    return Record{{reinterpret_cast<std::byte*>(header + 1), lengthBytes_}, header->tag};
  }

  uint64_t next_;
  // The barrier when it was last read. Up to here, reading looks at no other thread's sequence.
  uint64_t available_;
  // Of the last record.
  uint32_t lengthBytes_ = 0;
  uint64_t stepBytes_ = recordBytes(0);
};

}  // namespace waterspout::ring
