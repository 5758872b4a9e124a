#pragma once

#include <chrono>
#include <functional>
#include <span>
#include <vector>

#include "ring/doorbell.h"
#include "ring/end.h"

namespace waterspout::ring {

// Lets one thread wait for any of its ends. It never blocks: the owner decides how to sleep.
// It and its ends may be destroyed in any order.
class Waiter {
 public:
  // `onRing` runs on other threads, and must rouse the owner. It can come with nothing ready.
  explicit Waiter(std::function<void()> onRing);
  ~Waiter();
  Waiter(const Waiter&) = delete;
  Waiter& operator=(const Waiter&) = delete;

  // Throws std::logic_error if another waiter watches that end.
  void watch(End& end);
  void unwatch(End& end);

  [[nodiscard]] bool isAnyReady();

  // True as soon as a watched end is ready, and false if none is in that time.
  [[nodiscard]] bool spin(std::chrono::nanoseconds duration);

  // Asks for `onRing` when a watched end is ready. False, with nothing asked, if one is ready already.
  [[nodiscard]] bool tryPark();
  void unpark();
  [[nodiscard]] bool isParked() const { return parked_; }

 private:
  friend class End;

  // Follows sleeper.h for these ends. False if one of them is ready.
  [[nodiscard]] bool tryArm(std::span<End* const> ends);
  // An event loop runs timers while it is parked, and they can give it one more thing to wait for.
  void joinPark(End& end);

  Doorbell doorbell_;
  std::vector<End*> ends_;
  bool parked_ = false;
};

}  // namespace waterspout::ring
