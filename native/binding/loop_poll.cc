#include "binding/loop_poll.h"

#include <stdexcept>
#include <utility>

namespace waterspout::binding {

struct LoopPoll::Handle {
  uv_poll_t poll{};
  std::function<void(int)> onReady;
  int watched = 0;

  static void onEvents(uv_poll_t* poll, int status, int events) {
    Handle& handle = *static_cast<Handle*>(poll->data);
    // On an error libuv stops watching, and the next read or write tells which error it was.
    handle.onReady(status < 0 ? std::exchange(handle.watched, 0) : events);
  }

  static void onClosed(uv_handle_t* poll) { delete static_cast<Handle*>(poll->data); }
};

LoopPoll::LoopPoll(Napi::Env env, std::shared_ptr<const transport::Socket> socket, std::function<void(int)> onReady)
    : socket_(std::move(socket)) {
  auto handle = std::make_unique<Handle>();
  handle->poll.data = handle.get();
  handle->onReady = std::move(onReady);
  uv_loop_t* loop = nullptr;
  napi_get_uv_event_loop(env, &loop);
  if (const int error = uv_poll_init(loop, &handle->poll, socket_->descriptor()); error != 0) {
    throw std::runtime_error(uv_strerror(error));
  }
  handle_ = handle.release();
}

LoopPoll::~LoopPoll() { uv_close(reinterpret_cast<uv_handle_t*>(&handle_->poll), Handle::onClosed); }

void LoopPoll::watch(int events) {
  if (std::exchange(handle_->watched, events) == events) return;
  if (events == 0) {
    uv_poll_stop(&handle_->poll);
  } else {
    uv_poll_start(&handle_->poll, events, Handle::onEvents);
  }
}

}  // namespace waterspout::binding
