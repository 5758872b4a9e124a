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
    RecordHeader* header = ring().recordAt(next_);
    // Padding is claimed, published and released together with the record after it, so that record is there.
    if (header->lengthBytes == kPadding) [[unlikely]] {
      next_ = ring().endOfLap(next_);
      header = ring().recordAt(next_);
    }
    const auto [lengthBytes, tag] = *header;
    next_ += recordBytes(lengthBytes);
    return Record{{reinterpret_cast<std::byte*>(header + 1), lengthBytes}, tag};
  }

  // Hands back every record that `tryNext` has returned.
  void release() { advanceTo(next_); }

  // Hands back only the records that had been returned when `position` had that value.
  void releaseTo(uint64_t earlierPosition) { advanceTo(earlierPosition); }
  [[nodiscard]] uint64_t position() const { return next_; }

  [[nodiscard]] bool isReady() override {
    if (next_ < available_) return true;
    available_ = barrier().slowest();
    return next_ < available_;
  }

 private:
  [[nodiscard]] bool isWaiting() const override { return true; }

  uint64_t next_;
  // The barrier when it was last read. Up to here, reading looks at no other thread's sequence.
  uint64_t available_;
};

}  // namespace waterspout::ring
