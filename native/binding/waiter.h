#pragma once

#include <napi.h>

#include <chrono>
#include <optional>
#include <vector>

#include "binding/loop_object.h"
#include "ring/waiter.h"

namespace waterspout::binding {

// A ring::Waiter that parks in the thread's event loop.
class Waiter final : public Napi::ObjectWrap<Waiter>, private LoopObject {
 public:
  // Something that fills or empties watched rings only when this thread gives it a turn.
  class Source {
   public:
    virtual void poll() = 0;

   protected:
    ~Source() = default;
  };

  static constexpr napi_type_tag kTag{0x4e8a17c3b05d92f6, 0xd1736ba94c0e58f2};
  static Napi::Function define(Napi::Env env) { return DefineClass(env, "Waiter", {}); }
  explicit Waiter(const Napi::CallbackInfo& info);

  void add(Source& source) { sources_.push_back(&source); }
  void remove(Source& source) { std::erase(sources_, &source); }

  // For a source that the event loop has called. If the thread is parked and `work` makes a ring ready, this calls
  // `onWake` itself, which saves ringing the doorbell and another turn of the loop.
  template <typename Work>
  void wakeAfter(Work work) {
    const bool wasParked = tryUnpark();
    work();
    if (wasParked && !waiter_->tryPark()) callBack();
  }

  // Calls `onWake` soon, if the thread is still parked by then.
  void wakeSoon() {
    if (!isShut()) signal();
  }

 private:
  void watch(const Napi::CallbackInfo& info);
  void unwatch(const Napi::CallbackInfo& info);
  Napi::Value spin(const Napi::CallbackInfo& info);
  Napi::Value tryPark(const Napi::CallbackInfo& info);
  void unpark(const Napi::CallbackInfo& info);
  void keepAlive(const Napi::CallbackInfo& info);
  void close(const Napi::CallbackInfo& info);

  void onSignal() override;
  void onShut() override { waiter_.reset(); }

  // Throws once the waiter is closed.
  ring::Waiter& openWaiter();
  bool spinWithSources(std::chrono::nanoseconds duration);
  // True if the thread was parked.
  bool tryUnpark();

  std::optional<ring::Waiter> waiter_;
  std::vector<Source*> sources_;
};

}  // namespace waterspout::binding
