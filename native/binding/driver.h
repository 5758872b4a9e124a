#pragma once

#include <napi.h>

#include <memory>
#include <optional>

#include "binding/loop_object.h"
#include "binding/loop_poll.h"
#include "binding/waiter.h"
#include "transport/pump.h"

namespace waterspout::binding {

// Drives a pump from this thread's event loop, in the directions that no I/O thread has.
class Driver final : public Napi::ObjectWrap<Driver>, private LoopObject, private Waiter::Source {
 public:
  static Napi::Function define(Napi::Env env) { return DefineClass(env, "Driver", {}); }
  explicit Driver(const Napi::CallbackInfo& info);

 private:
  Napi::Value transmit(const Napi::CallbackInfo& info);
  void fetch(const Napi::CallbackInfo& info);
  void finish(const Napi::CallbackInfo& info);
  void close(const Napi::CallbackInfo& info);

  void onSignal() override;
  void onShut() override;
  void poll() override;

  // The events that the pump waits for, of those that are this thread's.
  [[nodiscard]] int wantedEvents() const;
  [[nodiscard]] bool hasEnded() const { return (pump_->status() & transport::Pump::kHasEnded) != 0; }
  void drive(int events);
  void onReady(int events);
  void watchSocket();

  std::shared_ptr<transport::Pump> pump_;
  // UV_READABLE, UV_WRITABLE, both or neither.
  int directions_;
  Waiter* waiter_ = nullptr;
  Napi::ObjectReference waiterObject_;
  std::optional<LoopPoll> poll_;
  std::optional<transport::Observers::Entry> entry_;
};

}  // namespace waterspout::binding
