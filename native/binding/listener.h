#pragma once

#include <napi.h>

#include <memory>
#include <optional>

#include "binding/loop_object.h"
#include "binding/loop_poll.h"
#include "transport/socket.h"

namespace waterspout::binding {

// A listening socket. A Pump takes its connections, so no bare descriptor is ever in JavaScript's hands.
class Listener final : public Napi::ObjectWrap<Listener>, private LoopObject {
 public:
  static constexpr napi_type_tag kTag{0x91c5f20e7ab8463d, 0x5e20a8d1f7c34b69};
  static Napi::Function define(Napi::Env env) { return DefineClass(env, "Listener", {}); }
  explicit Listener(const Napi::CallbackInfo& info);

  // Throws once the listener is closed.
  [[nodiscard]] const transport::Socket& socket() const;

 private:
  void wait(const Napi::CallbackInfo& info);
  void close(const Napi::CallbackInfo& info);

  void onSignal() override {}
  void onShut() override;

  std::shared_ptr<const transport::Socket> socket_;
  std::optional<LoopPoll> poll_;
};

}  // namespace waterspout::binding
