#include "memory/spares.h"

#include <cstdlib>
#include <cstring>
#include <new>

namespace waterspout::memory {
namespace {

bool isWorthKeeping(size_t sizeBytes) {
  return sizeBytes >= Spares::kSmallestBytes && sizeBytes <= Spares::kTotalBytes;
}

std::span<std::byte> pieceAt(void* data, size_t sizeBytes) {
  if (data == nullptr) throw std::bad_alloc();
  return {static_cast<std::byte*>(data), sizeBytes};
}

}  // namespace

Spares::~Spares() {
  for (const std::span<std::byte> piece : newestFirst_) std::free(piece.data());
}

std::span<std::byte> Spares::take(size_t sizeBytes) {
  const std::span<std::byte> piece = tryReuse(sizeBytes);
  return piece.empty() ? pieceAt(std::malloc(sizeBytes), sizeBytes) : piece;
}

std::span<std::byte> Spares::takeZeroed(size_t sizeBytes) {
  const std::span<std::byte> piece = tryReuse(sizeBytes);
  if (piece.empty()) return pieceAt(std::calloc(sizeBytes, 1), sizeBytes);
  std::memset(piece.data(), 0, sizeBytes);
  return piece;
}

void Spares::giveBack(std::span<std::byte> piece) {
  if (!isWorthKeeping(piece.size())) {
    std::free(piece.data());
    return;
  }
  const std::scoped_lock lock(mutex_);
  newestFirst_.push_front(piece);
  keptBytes_ += piece.size();
  for (; keptBytes_ > kTotalBytes; newestFirst_.pop_back()) {
    keptBytes_ -= newestFirst_.back().size();
    std::free(newestFirst_.back().data());
  }
}

std::span<std::byte> Spares::tryReuse(size_t sizeBytes) {
  if (!isWorthKeeping(sizeBytes)) return {};
  const std::span<std::byte> piece = tryRemoveClosest(sizeBytes);
  if (piece.size() <= sizeBytes + kMostExtraBytes) return piece;
  void* trimmed = std::realloc(piece.data(), sizeBytes);
  if (trimmed == nullptr) std::free(piece.data());
  return pieceAt(trimmed, sizeBytes);
}

std::span<std::byte> Spares::tryRemoveClosest(size_t sizeBytes) {
  const std::scoped_lock lock(mutex_);
  auto found = newestFirst_.end();
  size_t leastExtraBytes = sizeBytes;
  for (auto spare = newestFirst_.begin(); spare != newestFirst_.end() && leastExtraBytes > kMostExtraBytes; ++spare) {
    if (spare->size() < sizeBytes || spare->size() - sizeBytes >= leastExtraBytes) continue;
    leastExtraBytes = spare->size() - sizeBytes;
    found = spare;
  }
  if (found == newestFirst_.end()) return {};
  const std::span<std::byte> piece = *found;
  newestFirst_.erase(found);
  keptBytes_ -= piece.size();
  return piece;
}

}  // namespace waterspout::memory
