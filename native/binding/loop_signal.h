#pragma once

#include <napi.h>

namespace waterspout::binding {

// Lets any thread rouse one thread's event loop, and by default keeps that loop alive for as long as it exists.
class LoopSignal {
 public:
  // Both calls come on the loop's thread.
  class Listener {
   public:
    // Once for any number of `send`s.
    virtual void onSignal() = 0;
    // The thread is ending, and will wait until the listener has destroyed the signal.
    virtual void onThreadExit() = 0;

   protected:
    ~Listener() = default;
  };

  LoopSignal(Napi::Env env, Listener& listener);
  ~LoopSignal();
  LoopSignal(const LoopSignal&) = delete;
  LoopSignal& operator=(const LoopSignal&) = delete;

  // From any thread.
  void send() const;

  void keepAlive(bool keeps) const;

 private:
  // libuv needs it until a later turn of the loop than the one that closes it, so it frees itself.
  struct Handle;
  Handle* handle_;
};

}  // namespace waterspout::binding
