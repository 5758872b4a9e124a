#include "memory/block.h"

#include <atomic>
#include <cstring>

#include "memory/spares.h"

namespace waterspout::memory {
namespace {

// Any thread changes these. Relaxed: they are counts, and order nothing.
std::atomic<int64_t> nextId{1};
std::atomic<size_t> totalBytes{0};

// Never destroyed, since threads can outlive the process's static objects.
Spares& spares() {
  static auto* const instance = new Spares;
  return *instance;
}

}  // namespace

Block::Block(size_t sizeBytes) : Block(spares().takeZeroed(sizeBytes), sizeBytes) {}

Block::Block(std::span<const std::byte> original) : Block(spares().take(original.size()), original.size()) {
  std::memcpy(data(), original.data(), original.size());
}

Block::Block(std::span<std::byte> piece, size_t sizeBytes)
    : id_(nextId.fetch_add(1, std::memory_order_relaxed)), piece_(piece), sizeBytes_(sizeBytes) {
  totalBytes.fetch_add(sizeBytes_, std::memory_order_relaxed);
}

Block::~Block() {
  spares().giveBack(piece_);
  totalBytes.fetch_sub(sizeBytes_, std::memory_order_relaxed);
}

size_t Block::liveBytes() { return totalBytes.load(std::memory_order_relaxed); }

}  // namespace waterspout::memory
