#include "binding/loop_object.h"

#include <string>

namespace waterspout::binding {

LoopObject::Open::Open(LoopObject& owner, const Napi::Object& object, const Napi::Function& function)
    : self(Napi::Persistent(object)), callback(Napi::Persistent(function)), signal(object.Env(), owner) {}

LoopObject::LoopObject(const Napi::CallbackInfo& info, const char* name, const char* callbackName)
    : context_(info.Env(), name) {
  if (!info[0].IsFunction()) throw Napi::TypeError::New(info.Env(), std::string(callbackName) + " must be a function.");
  open_.emplace(*this, info.This().As<Napi::Object>(), info[0].As<Napi::Function>());
}

// The C calls report a thread that is being terminated by their status. The C++ ones would throw into libuv.
void LoopObject::callBack() {
  const Napi::Env env = context_.Env();
  const Napi::HandleScope scope(env);
  napi_make_callback(env, context_, open_->self.Value(), open_->callback.Value(), 0, nullptr, nullptr);
  if (!env.IsExceptionPending()) return;
  napi_value exception = nullptr;
  napi_get_and_clear_last_exception(env, &exception);
  napi_fatal_exception(env, exception);
}

void LoopObject::shut() {
  if (isShut()) return;
  onShut();
  open_.reset();
}

}  // namespace waterspout::binding
