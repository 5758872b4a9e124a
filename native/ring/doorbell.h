#pragma once

#include <cstdint>
#include <functional>

namespace waterspout::ring {

// Never reused within a process.
enum class DoorbellId : uint64_t { kNone = 0 };

// The way to wake one thread. A ring holds only the id, because the ring can outlive the thread.
class Doorbell {
 public:
  // `onRing` runs on the ringing thread, under a lock, so it must be brief.
  explicit Doorbell(std::function<void()> onRing);
  // Once this returns, `onRing` is not running and never will.
  ~Doorbell();
  Doorbell(const Doorbell&) = delete;
  Doorbell& operator=(const Doorbell&) = delete;

  [[nodiscard]] DoorbellId id() const { return id_; }

  // From any thread. Does nothing if that doorbell is gone.
  static void ring(DoorbellId id);

 private:
  DoorbellId id_;
  std::function<void()> onRing_;
};

}  // namespace waterspout::ring
