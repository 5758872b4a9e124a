#include "ring/waiter.h"

#include <array>
#include <optional>
#include <stdexcept>
#include <thread>
#include <utility>

#include "ring/fence.h"

#ifdef _MSC_VER
#include <intrin.h>
#endif

namespace waterspout::ring {
namespace {

// Reading the clock costs as much as several looks at a ring.
constexpr int kLooksPerClockRead = 16;
// A quick answer has come by now. From here on, a thread that wants this core may be the one that is waited for.
constexpr std::chrono::microseconds kYieldAfter{5};

// Tells the core that this is a spin, so that it gives way to its sibling thread.
void relax() {
#ifdef _M_X64
  _mm_pause();
#elifdef _M_ARM64
  __yield();
#elifdef __x86_64__
  __builtin_ia32_pause();
#elifdef __aarch64__
  asm volatile("yield");
#endif
}

bool hasReady(std::span<End* const> ends) {
  // NOLINTNEXTLINE(readability-use-anyofallof): that is unrolled for long ranges, and this is every look of a spin.
  for (End* end : ends) {
    if (end->isReady()) return true;
  }
  return false;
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
  // The clock is first read after a round of looks, which is all that a quick answer takes.
  for (std::optional<Clock::time_point> start;;) {
    for (int look = 0; look < kLooksPerClockRead; ++look) {
      relax();
      if (isAnyReady()) return true;
    }
    const Clock::time_point now = Clock::now();
    if (!start) start = now;
    if (now - *start >= duration) return false;
    if (now - *start >= kYieldAfter) std::this_thread::yield();
  }
}

bool Waiter::tryPark() {
  parked_ = true;
  if (!tryArm(ends_)) unpark();
  return parked_;
}

void Waiter::unpark() {
  if (!std::exchange(parked_, false)) return;
  for (End* end : ends_) end->seat_.state.sleeper.disarm();
}

bool Waiter::isAnyReady() { return hasReady(ends_); }

bool Waiter::tryArm(std::span<End* const> ends) {
  for (End* end : ends) {
    if (end->isWaiting()) end->seat_.state.sleeper.arm(doorbell_.id());
  }
  fenceThisThread();
  if (hasReady(ends)) return false;

  bool hasGivenNotice = false;
  for (End* end : ends) hasGivenNotice |= end->isWaiting() && end->tryGiveNotice();
  if (!hasGivenNotice) return true;
  fenceAllThreads();
  return !hasReady(ends);
}

void Waiter::joinPark(End& end) {
  if (parked_ && !tryArm(std::array{&end})) Doorbell::ring(doorbell_.id());
}

}  // namespace waterspout::ring
