// Packets and records from a peer that has passed the handshake. What they yield may not depend on how they are split.

#include <cstdlib>
#include <tuple>

#include "test/test_link.h"

namespace waterspout::transport {
namespace {

auto parse(Bytes bytes, size_t partBytes, uint32_t ringBytes) {
  Side peer(Role::kDialler, {});
  Side side(Role::kListener, {.ringBytes = ringBytes});
  converse(peer, side);
  bool isRefused = false;
  try {
    side.input(bytes, partBytes);
  } catch (const Refusal&) {
    isRefused = true;
  }
  side.poll();
  return std::tuple(isRefused, side.lanes[kControl].received, side.lanes[kData].received);
}

void fuzz(Bytes bytes) {
  if (bytes.empty()) return;
  const size_t partBytes = std::to_integer<size_t>(takeUpTo(bytes, 1)[0]) + 1;
  if (parse(bytes, partBytes, 1 << 12) != parse(bytes, SIZE_MAX, 1 << 14)) std::abort();
}

}  // namespace
}  // namespace waterspout::transport

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  waterspout::transport::fuzz(std::as_bytes(std::span(data, size)));
  return 0;
}
