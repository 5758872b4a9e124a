#include "binding/loop_signal.h"

#include <uv.h>

#include <memory>

namespace waterspout::binding {

struct LoopSignal::Handle {
  uv_async_t async{};
  // Registered until libuv has let go of `async`, because a thread that ends with an open handle aborts the process.
  napi_async_cleanup_hook_handle exitHook = nullptr;
  // Null once the signal is destroyed.
  Listener* listener = nullptr;

  static void onSignal(uv_async_t* async) { static_cast<Handle*>(async->data)->listener->onSignal(); }

  static void onThreadExit(napi_async_cleanup_hook_handle /*hook*/, void* handle) {
    if (Listener* listener = static_cast<Handle*>(handle)->listener) listener->onThreadExit();
  }

  static void onClosed(uv_handle_t* async) {
    const std::unique_ptr<Handle> handle(static_cast<Handle*>(async->data));
    napi_remove_async_cleanup_hook(handle->exitHook);
  }
};

LoopSignal::LoopSignal(Napi::Env env, Listener& listener) {
  auto handle = std::make_unique<Handle>();
  handle->async.data = handle.get();
  handle->listener = &listener;

  uv_loop_t* loop = nullptr;
  NAPI_THROW_IF_FAILED_VOID(env, napi_get_uv_event_loop(env, &loop));
  NAPI_THROW_IF_FAILED_VOID(env,
                            napi_add_async_cleanup_hook(env, Handle::onThreadExit, handle.get(), &handle->exitHook));
  if (const int error = uv_async_init(loop, &handle->async, Handle::onSignal); error != 0) {
    napi_remove_async_cleanup_hook(handle->exitHook);
    throw Napi::Error::New(env, uv_strerror(error));
  }
  handle_ = handle.release();
}

LoopSignal::~LoopSignal() {
  handle_->listener = nullptr;
  uv_close(reinterpret_cast<uv_handle_t*>(&handle_->async), Handle::onClosed);
}

void LoopSignal::send() const { uv_async_send(&handle_->async); }

void LoopSignal::keepAlive(bool keeps) const {
  (keeps ? uv_ref : uv_unref)(reinterpret_cast<uv_handle_t*>(&handle_->async));
}

}  // namespace waterspout::binding
