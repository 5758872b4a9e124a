#pragma once

#include <napi.h>

#include <optional>

#include "binding/loop_signal.h"
#include "ring/waiter.h"

namespace waterspout::binding {

// A ring::Waiter that parks in the thread's event loop.
class Waiter final : public Napi::ObjectWrap<Waiter>, private LoopSignal::Listener {
 public:
  static Napi::Function define(Napi::Env env) { return DefineClass(env, "Waiter", {}); }
  explicit Waiter(const Napi::CallbackInfo& info);

 private:
  void watch(const Napi::CallbackInfo& info);
  void unwatch(const Napi::CallbackInfo& info);
  Napi::Value spin(const Napi::CallbackInfo& info);
  Napi::Value tryPark(const Napi::CallbackInfo& info);
  void unpark(const Napi::CallbackInfo& info);
  void close(const Napi::CallbackInfo& info);

  void onSignal() override;
  void onThreadExit() override;

  // Throws once the waiter is closed.
  ring::Waiter& openWaiter();

  // Members are destroyed from the last, so no thread can still ring the doorbell when the signal closes.
  struct Open {
    Open(Waiter& owner, const Napi::Object& self, const Napi::Function& callback);

    // A parked thread may hold no reference of its own.
    Napi::ObjectReference keepAlive;
    Napi::FunctionReference onWake;
    LoopSignal signal;
    ring::Waiter waiter;
  };

  // Not part of Open, because `onWake` runs inside it and may call `close`.
  Napi::AsyncContext context_;
  std::optional<Open> open_;
};

}  // namespace waterspout::binding
