#pragma once

#include <napi.h>

#include <cstdint>
#include <optional>
#include <vector>

#include "binding/ends.h"
#include "ring/presence.h"

namespace waterspout::binding {

// A ring::Presence that leaves by itself when its thread ends, even if no more JavaScript runs there.
class Presence : public Napi::ObjectWrap<Presence> {
 public:
  static Napi::Function define(Napi::Env env) {
    return DefineClass(env, "Presence", {InstanceMethod<&Presence::leave>("leave")});
  }
  explicit Presence(const Napi::CallbackInfo& info);
  ~Presence() override;

 private:
  void leave(const Napi::CallbackInfo& info);

  Napi::ObjectReference words_;
  std::vector<RingMemory> memories_;
  uint8_t onThreadExit_;
  // Empty once it has left.
  std::optional<ring::Presence> presence_;
};

}  // namespace waterspout::binding
