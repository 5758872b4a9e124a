#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <span>
#include <thread>
#include <vector>

#include "ring/fence.h"
#include "ring/reader.h"
#include "ring/writer.h"

namespace waterspout::ring {

inline constexpr uint32_t kCapacityBytes = Ring::kMinCapacityBytes;

// The smallest ring, so that tests wrap and fill it often, with memory of its own.
struct TestRing {
  explicit TestRing(const Follows& follows = Follows(1))
      : memory(Ring::memoryBytes(kCapacityBytes, follows.size())),
        ring(Ring::format(memory, kCapacityBytes, follows)) {}

  std::vector<std::byte> memory;
  Ring ring;
};

// False if the system has none to give.
inline bool awaitFenceForAllThreads() {
  for (int look = 0; look < 200 && !canFenceAllThreads(); ++look) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return canFenceAllThreads();
}

// Publishes one record whose payload does not matter.
inline bool trySend(Writer& writer, int32_t tag, uint32_t lengthBytes = 0) {
  if (writer.tryClaim(lengthBytes, tag) == nullptr) return false;
  writer.publish();
  return true;
}

// Sends records until a claim fails, and returns how many there were.
inline int fill(Writer& writer, uint32_t lengthBytes = 0) {
  int records = 0;
  while (trySend(writer, records, lengthBytes)) ++records;
  return records;
}

// Reads and releases all that is there, and returns the tags.
inline std::vector<int32_t> drain(Reader& reader) {
  std::vector<int32_t> tags;
  while (const auto record = reader.tryNext()) tags.push_back(record->tag);
  reader.release();
  return tags;
}

}  // namespace waterspout::ring
