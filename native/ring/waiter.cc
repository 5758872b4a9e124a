#include "ring/waiter.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#ifdef _MSC_VER
#include <intrin.h>
#endif

namespace waterspout::ring {
namespace {

// Reading the clock costs as much as several looks at a ring.
constexpr int kLooksPerClockRead = 16;

// Tells the core that this is a spin, so that it gives way to its sibling thread.
void relax() {
#if defined(_M_X64)
  _mm_pause();
#elif defined(_M_ARM64)
  __yield();
#elif defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

}  // namespace

Waiter::Waiter(std::function<void()> onRing) : doorbell_(std::move(onRing)) {}

Waiter::~Waiter() {
  while (!ends_.empty()) unwatch(*ends_.back());
}

void Waiter::watch(End& end) {
  if (end.waiter_ == this) return;
  if (end.waiter_ != nullptr) throw std::logic_error("Another waiter is watching this end: unwatch it there first.");
  ends_.push_back(&end);
  end.waiter_ = this;
  joinPark(end);
}

void Waiter::unwatch(End& end) {
  if (end.waiter_ != this) return;
  end.seat_.state.sleeper.disarm();
  end.waiter_ = nullptr;
  std::erase(ends_, &end);
}

bool Waiter::spin(std::chrono::nanoseconds duration) {
  using Clock = std::chrono::steady_clock;
  if (isAnyReady()) return true;
  if (duration.count() <= 0) return false;
  const Clock::time_point deadline = Clock::now() + duration;
  do {
    for (int look = 0; look < kLooksPerClockRead; ++look) {
      relax();
      if (isAnyReady()) return true;
    }
  } while (Clock::now() < deadline);
  return false;
}

bool Waiter::tryPark() {
  for (End* end : ends_) arm(*end);
  parked_ = true;
  sleepersFence();
  if (isAnyReady()) unpark();
  return parked_;
}

void Waiter::unpark() {
  if (!std::exchange(parked_, false)) return;
  for (End* end : ends_) end->seat_.state.sleeper.disarm();
}

bool Waiter::isAnyReady() {
  return std::any_of(ends_.begin(), ends_.end(), [](End* end) { return end->isReady(); });
}

void Waiter::arm(End& end) {
  if (!end.isWaiting()) return;
  if (!end.ring_.allowsParking()) throw std::logic_error("Nobody would wake this end: its ring is for spinning only.");
  end.seat_.state.sleeper.arm(doorbell_.id());
}

void Waiter::joinPark(End& end) {
  if (!parked_) return;
  arm(end);
  sleepersFence();
  if (end.isReady()) Doorbell::ring(doorbell_.id());
}

}  // namespace waterspout::ring
