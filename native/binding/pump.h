#pragma once

#include <napi.h>

#include <optional>
#include <vector>

#include "binding/ends.h"
#include "binding/loop_object.h"
#include "transport/registration.h"

namespace waterspout::binding {

// The creating thread's hold on a transport::Pump. It keeps the rings' memory alive for the native threads, and closes
// the pump before it lets go.
class Pump final : public Napi::ObjectWrap<Pump>, private LoopObject {
 public:
  static constexpr napi_type_tag kTag{0x37d9b6e1084fc2a5, 0xb64c09f3e51a7d28};
  static Napi::Function define(Napi::Env env);
  explicit Pump(const Napi::CallbackInfo& info);

 private:
  void connect(const Napi::CallbackInfo& info);
  Napi::Value tryAccept(const Napi::CallbackInfo& info);
  void sendHello(const Napi::CallbackInfo& info);
  void carry(const Napi::CallbackInfo& info);
  void adopt(const Napi::CallbackInfo& info);
  Napi::Value hello(const Napi::CallbackInfo& info);
  Napi::Value outcome(const Napi::CallbackInfo& info);
  void close(const Napi::CallbackInfo& info);

  void onSignal() override { callBack(); }
  void onShut() override;

  // Throws once the pump is closed.
  transport::Pump& openPump();
  void start(transport::Socket socket, transport::Role role);
  ring::Ring holdRing(const Napi::Value& memory);

  transport::StreamSettings settings_;
  std::vector<RingMemory> rings_;
  std::optional<transport::Registration> registration_;
  std::optional<transport::Observers::Entry> entry_;
};

}  // namespace waterspout::binding
