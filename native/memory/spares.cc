#include "memory/spares.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>

namespace waterspout::memory {
namespace {

bool isWorthKeeping(size_t sizeBytes) {
  return sizeBytes >= Spares::kSmallestBytes && sizeBytes <= Spares::kTotalBytes;
}

}  // namespace

Spares::~Spares() {
  for (const std::span<std::byte> piece : newestFirst_) std::free(piece.data());
}

std::span<std::byte> Spares::take(size_t sizeBytes) {
  if (const std::span<std::byte> piece = tryReuse(sizeBytes); !piece.empty()) {
    std::memset(piece.data(), 0, sizeBytes);
    return piece;
  }
  void* data = std::calloc(sizeBytes, 1);
  if (data == nullptr) throw std::bad_alloc();
  return {static_cast<std::byte*>(data), sizeBytes};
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
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find_if(newestFirst_, [sizeBytes](std::span<std::byte> piece) {
    return piece.size() >= sizeBytes && piece.size() - sizeBytes <= sizeBytes / 4;
  });
  if (found == newestFirst_.end()) return {};
  const std::span<std::byte> piece = *found;
  newestFirst_.erase(found);
  keptBytes_ -= piece.size();
  return piece;
}

}  // namespace waterspout::memory
