#pragma once

#include <napi.h>

#include <optional>

#include "binding/loop_signal.h"

namespace waterspout::binding {

// What the objects that live in an event loop share. Until one is shut, it cannot be collected, it keeps the loop
// alive, and any thread can rouse it.
class LoopObject : private LoopSignal::Listener {
 protected:
  // Throws a TypeError that names `callbackName` unless the first argument is a function.
  LoopObject(const Napi::CallbackInfo& info, const char* name, const char* callbackName);
  ~LoopObject() = default;

  // Asks for `onSignal`. From any thread, but `onShut` must see to it that no more can come.
  void signal() const { open_->signal.send(); }

  void keepLoopAlive(bool keeps) const {
    if (open_) open_->signal.keepAlive(keeps);
  }

  // Calls the constructor's first argument, from the bottom of the stack. It may shut this object.
  void callBack();

  // Also happens when the thread ends. Only the first call does anything.
  void shut();
  virtual void onShut() = 0;
  [[nodiscard]] bool isShut() const { return !open_; }

 private:
  void onThreadExit() final { shut(); }

  struct Open {
    Open(LoopObject& owner, const Napi::Object& object, const Napi::Function& function);

    Napi::ObjectReference self;
    Napi::FunctionReference callback;
    LoopSignal signal;
  };

  // Not part of Open, because the callback runs inside it. It holds its resource strongly, so that is not this object,
  // which would never be collected.
  Napi::AsyncContext context_;
  std::optional<Open> open_;
};

}  // namespace waterspout::binding
