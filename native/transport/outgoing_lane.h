#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "ring/reader.h"
#include "transport/wire.h"

namespace waterspout::transport {

// Reads a ring as a stream of bytes, without copying them.
class OutgoingLane {
 public:
  explicit OutgoingLane(const ring::Ring& ring) : reader_(ring, 0), takenUpTo_(reader_.position()) {}

  // Adds up to `budgetBytes` to `pieces`, and returns how many. They stay valid until `release`.
  size_t take(size_t budgetBytes, std::vector<Bytes>& pieces) {
    size_t takenBytes = 0;
    while (takenBytes < budgetBytes && (!rest_.empty() || tryNextRecord())) {
      const Bytes part = takeUpTo(rest_, budgetBytes - takenBytes);
      if (takenBytes > 0 && pieces.back().data() + pieces.back().size() == part.data()) {
        pieces.back() = {pieces.back().data(), pieces.back().size() + part.size()};
      } else {
        pieces.push_back(part);
      }
      takenBytes += part.size();
      if (rest_.empty()) takenUpTo_ = reader_.position();
    }
    return takenBytes;
  }

  // Hands back the records that have been taken to their last byte.
  void release() { reader_.releaseTo(takenUpTo_); }

  // Drops all that has not been taken. True if there was any.
  bool discard() {
    const uint64_t before = takenUpTo_;
    rest_ = {};
    while (reader_.tryNext()) {
    }
    takenUpTo_ = reader_.position();
    release();
    return takenUpTo_ != before;
  }

 private:
  bool tryNextRecord() {
    const std::optional<ring::Record> record = reader_.tryNext();
    if (record)
      rest_ = {record->payload.data() - sizeof(ring::RecordHeader), ring::recordBytes(record->payload.size())};
    return record.has_value();
  }

  ring::Reader reader_;
  uint64_t takenUpTo_;
  // What is left of the latest record.
  Bytes rest_;
};

}  // namespace waterspout::transport
