#pragma once

#include <napi.h>

namespace waterspout::binding {

template <auto Method, typename Instance>
auto callMethod(const Napi::CallbackInfo& info) {
  return (static_cast<Instance*>(info.Data())->*Method)(info);
}

// Gives `self` a method of its own that carries the instance's address. A method on the prototype has to look that
// address up on every call, which costs more than the call and the ring's work together.
template <auto Method, typename Instance>
void defineMethod(Instance& instance, Napi::Object self, const char* name) {
  const Napi::Function method = Napi::Function::New<callMethod<Method, Instance>>(self.Env(), name, &instance);
  // Whoever keeps only the method must keep the instance alive too.
  method.DefineProperty(Napi::PropertyDescriptor::Value("owner", self));
  self.DefineProperty(Napi::PropertyDescriptor::Value(name, method));
}

}  // namespace waterspout::binding
