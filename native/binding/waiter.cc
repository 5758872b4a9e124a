#include "binding/waiter.h"

#include "binding/arguments.h"
#include "binding/ends.h"
#include "binding/methods.h"

namespace waterspout::binding {
namespace {

// A thread cannot be terminated in the middle of a spin.
constexpr double kMaxSpinMicroseconds = 1'000'000;

}  // namespace

Waiter::Waiter(const Napi::CallbackInfo& info) : ObjectWrap(info), LoopObject(info, "waterspout.Waiter", "onWake") {
  const auto self = info.This().As<Napi::Object>();
  self.TypeTag(&kTag);
  defineMethod<&Waiter::watch>(*this, self, "watch");
  defineMethod<&Waiter::unwatch>(*this, self, "unwatch");
  defineMethod<&Waiter::spin>(*this, self, "spin");
  defineMethod<&Waiter::tryPark>(*this, self, "tryPark");
  defineMethod<&Waiter::unpark>(*this, self, "unpark");
  defineMethod<&Waiter::keepAlive>(*this, self, "keepAlive");
  defineMethod<&Waiter::close>(*this, self, "close");
  waiter_.emplace([this] { signal(); });
}

ring::Waiter& Waiter::openWaiter() {
  if (!waiter_) throw Napi::Error::New(Env(), "This waiter is closed.");
  return *waiter_;
}

void Waiter::watch(const Napi::CallbackInfo& info) { openWaiter().watch(toEnd(info[0])); }

void Waiter::unwatch(const Napi::CallbackInfo& info) {
  ring::End& end = toEnd(info[0]);
  if (waiter_) waiter_->unwatch(end);
}

Napi::Value Waiter::spin(const Napi::CallbackInfo& info) {
  const std::chrono::duration<double, std::micro> asked(toNumber(info[0], "microseconds", 0, kMaxSpinMicroseconds));
  const auto duration = duration_cast<std::chrono::nanoseconds>(asked);
  return Napi::Boolean::New(info.Env(), sources_.empty() ? openWaiter().spin(duration) : spinWithSources(duration));
}

bool Waiter::spinWithSources(std::chrono::nanoseconds duration) {
  using Clock = std::chrono::steady_clock;
  ring::Waiter& waiter = openWaiter();
  if (waiter.isAnyReady()) return true;
  const Clock::time_point deadline = Clock::now() + duration;
  do {
    for (Source* source : sources_) {
      source->poll();
      if (waiter.isAnyReady()) return true;
    }
  } while (Clock::now() < deadline);
  return false;
}

Napi::Value Waiter::tryPark(const Napi::CallbackInfo& info) {
  return Napi::Boolean::New(info.Env(), openWaiter().tryPark());
}

bool Waiter::tryUnpark() {
  if (!waiter_ || !waiter_->isParked()) return false;
  waiter_->unpark();
  return true;
}

void Waiter::unpark(const Napi::CallbackInfo& /*info*/) { tryUnpark(); }

void Waiter::keepAlive(const Napi::CallbackInfo& info) { keepLoopAlive(info[0].ToBoolean()); }

void Waiter::close(const Napi::CallbackInfo& /*info*/) { shut(); }

void Waiter::onSignal() {
  if (tryUnpark()) callBack();
}

}  // namespace waterspout::binding
