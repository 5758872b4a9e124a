#include "binding/waiter.h"

#include <chrono>

#include "binding/arguments.h"
#include "binding/ends.h"
#include "binding/methods.h"

namespace waterspout::binding {
namespace {

// A thread cannot be terminated in the middle of a spin.
constexpr double kMaxSpinMicroseconds = 1'000'000;

}  // namespace

Waiter::Open::Open(Waiter& owner, const Napi::Object& self, const Napi::Function& callback)
    : keepAlive(Napi::Persistent(self)),
      onWake(Napi::Persistent(callback)),
      signal(self.Env(), owner),
      waiter([this] { signal.send(); }) {}

Waiter::Waiter(const Napi::CallbackInfo& info)
    : ObjectWrap(info), context_(info.Env(), "waterspout.Waiter", info.This().As<Napi::Object>()) {
  if (!info[0].IsFunction()) throw Napi::TypeError::New(info.Env(), "onWake must be a function.");
  const auto self = info.This().As<Napi::Object>();
  defineMethod<&Waiter::watch>(*this, self, "watch");
  defineMethod<&Waiter::unwatch>(*this, self, "unwatch");
  defineMethod<&Waiter::spin>(*this, self, "spin");
  defineMethod<&Waiter::tryPark>(*this, self, "tryPark");
  defineMethod<&Waiter::unpark>(*this, self, "unpark");
  defineMethod<&Waiter::close>(*this, self, "close");
  open_.emplace(*this, self, info[0].As<Napi::Function>());
}

ring::Waiter& Waiter::openWaiter() {
  if (!open_) throw Napi::Error::New(Env(), "This waiter is closed.");
  return open_->waiter;
}

void Waiter::watch(const Napi::CallbackInfo& info) { openWaiter().watch(toEnd(info[0])); }

void Waiter::unwatch(const Napi::CallbackInfo& info) {
  ring::End& end = toEnd(info[0]);
  if (open_) open_->waiter.unwatch(end);
}

Napi::Value Waiter::spin(const Napi::CallbackInfo& info) {
  const std::chrono::duration<double, std::micro> duration(toNumber(info[0], "microseconds", 0, kMaxSpinMicroseconds));
  return Napi::Boolean::New(info.Env(), openWaiter().spin(duration_cast<std::chrono::nanoseconds>(duration)));
}

Napi::Value Waiter::tryPark(const Napi::CallbackInfo& info) {
  return Napi::Boolean::New(info.Env(), openWaiter().tryPark());
}

void Waiter::unpark(const Napi::CallbackInfo& /*info*/) {
  if (open_) open_->waiter.unpark();
}

void Waiter::close(const Napi::CallbackInfo& /*info*/) { open_.reset(); }

void Waiter::onThreadExit() { open_.reset(); }

// The C calls report a thread that is being terminated by their status. The C++ ones would throw into libuv.
void Waiter::onSignal() {
  if (!open_->waiter.isParked()) return;
  open_->waiter.unpark();

  const Napi::Env env = Env();
  const Napi::HandleScope scope(env);
  napi_make_callback(env, context_, Value(), open_->onWake.Value(), 0, nullptr, nullptr);
  if (!env.IsExceptionPending()) return;
  napi_value exception = nullptr;
  napi_get_and_clear_last_exception(env, &exception);
  napi_fatal_exception(env, exception);
}

}  // namespace waterspout::binding
