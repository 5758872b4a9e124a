#pragma once

#include <napi.h>
#include <uv.h>

#include <functional>
#include <memory>

#include "transport/socket.h"

namespace waterspout::binding {

// Watches a socket from one thread's event loop. It belongs to a LoopObject, which destroys it when it is shut: the
// thread then waits for both to close.
class LoopPoll {
 public:
  // `onReady` is given UV_READABLE, UV_WRITABLE or both. It may destroy this object.
  LoopPoll(Napi::Env env, std::shared_ptr<const transport::Socket> socket, std::function<void(int)> onReady);
  ~LoopPoll();
  LoopPoll(const LoopPoll&) = delete;
  LoopPoll& operator=(const LoopPoll&) = delete;

  void watch(int events);

 private:
  // libuv needs it until a later turn of the loop than the one that closes it, so it frees itself.
  struct Handle;
  Handle* handle_;
  std::shared_ptr<const transport::Socket> socket_;
};

}  // namespace waterspout::binding
