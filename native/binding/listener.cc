#include "binding/listener.h"

#include "binding/arguments.h"
#include "binding/methods.h"

namespace waterspout::binding {

Listener::Listener(const Napi::CallbackInfo& info)
    : ObjectWrap(info),
      LoopObject(info, "waterspout.Listener", "onPending"),
      socket_(std::make_shared<transport::Socket>(
          transport::Socket::listen(toEndpoint(info[1], info[2]), toBufferBytes(info[3])))) {
  const auto self = info.This().As<Napi::Object>();
  self.TypeTag(&kTag);
  self.Set("port", socket_->localEndpoint().port);
  defineMethod<&Listener::wait>(*this, self, "wait");
  defineMethod<&Listener::close>(*this, self, "close");
  poll_.emplace(info.Env(), socket_, [this](int /*events*/) {
    poll_->watch(0);
    callBack();
  });
}

const transport::Socket& Listener::socket() const {
  if (!socket_) throw Napi::Error::New(Env(), "This listener is closed.");
  return *socket_;
}

void Listener::wait(const Napi::CallbackInfo& /*info*/) {
  if (poll_) poll_->watch(UV_READABLE);
}

void Listener::close(const Napi::CallbackInfo& /*info*/) { shut(); }

void Listener::onShut() {
  poll_.reset();
  socket_.reset();
}

}  // namespace waterspout::binding
