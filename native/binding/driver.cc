#include "binding/driver.h"

#include <exception>

#include "binding/arguments.h"
#include "binding/methods.h"
#include "transport/registration.h"

namespace waterspout::binding {
namespace {

using transport::Pump;

// The pump's owner may have closed it while its id was on the way to this thread.
std::shared_ptr<Pump> findOrClosed(const Napi::Value& id) {
  auto pump = transport::Registration::find(static_cast<uint64_t>(toInteger(id, "id", 1, int64_t{1} << 53)));
  if (pump) return pump;
  pump = std::make_shared<Pump>();
  pump->close();
  return pump;
}

}  // namespace

Driver::Driver(const Napi::CallbackInfo& info)
    : ObjectWrap(info),
      LoopObject(info, "waterspout.Driver", "onEnd"),
      pump_(findOrClosed(info[1])),
      directions_((info[2].ToBoolean() ? UV_READABLE : 0) | (info[3].ToBoolean() ? UV_WRITABLE : 0)) {
  const auto self = info.This().As<Napi::Object>();
  defineMethod<&Driver::transmit>(*this, self, "transmit");
  defineMethod<&Driver::fetch>(*this, self, "fetch");
  defineMethod<&Driver::finish>(*this, self, "finish");
  defineMethod<&Driver::close>(*this, self, "close");
  if (!info[4].IsNull()) {
    waiter_ = &toInstance<Waiter>(info[4], "waiter");
    waiterObject_ = Napi::Persistent(info[4].As<Napi::Object>());
    if (directions_ != 0) waiter_->add(*this);
  }
  const transport::Flags observed = Pump::kHasEnded | ((directions_ & UV_READABLE) != 0 ? Pump::kReading : 0) |
                                    ((directions_ & UV_WRITABLE) != 0 ? Pump::kWriting : 0);
  entry_.emplace(pump_->observers(), observed, [this] { signal(); });
  signal();
}

Napi::Value Driver::transmit(const Napi::CallbackInfo& info) {
  if ((directions_ & UV_WRITABLE) != 0) {
    pump_->write();
  } else {
    pump_->observers().notify(Pump::kFramesReady);
  }
  return Napi::Boolean::New(info.Env(), !hasEnded());
}

void Driver::fetch(const Napi::CallbackInfo& /*info*/) { poll(); }

void Driver::finish(const Napi::CallbackInfo& info) {
  pump_->setEnding(info[0].ToBoolean() ? transport::Ending::kDrained : transport::Ending::kDraining);
}

void Driver::close(const Napi::CallbackInfo& /*info*/) { shut(); }

int Driver::wantedEvents() const {
  const transport::Flags status = pump_->status();
  return directions_ & (((status & Pump::kWantsToRead) != 0 ? UV_READABLE : 0) |
                        ((status & Pump::kWantsToWrite) != 0 ? UV_WRITABLE : 0));
}

void Driver::drive(int events) {
  if ((events & UV_WRITABLE) != 0) pump_->write();
  if ((events & UV_READABLE) != 0) pump_->read();
}

// A stalled pump does not want the socket, but it may have room by now.
void Driver::poll() { drive(wantedEvents() | (directions_ & UV_READABLE)); }

void Driver::onReady(int events) {
  const auto work = [this, events] {
    drive(events);
    watchSocket();
  };
  // The last thing here, since `onWake` may close this driver.
  if (waiter_ != nullptr) return waiter_->wakeAfter(work);
  work();
}

void Driver::onSignal() {
  if (!hasEnded()) return onReady(wantedEvents() | (directions_ & UV_READABLE));
  // The thread may be parked until there is room for frames that will now never leave.
  if (waiter_ != nullptr) waiter_->wakeSoon();
  callBack();
}

void Driver::watchSocket() {
  const int events = wantedEvents();
  if (!poll_ && events != 0) {
    try {
      if (auto socket = pump_->socket()) poll_.emplace(Env(), std::move(socket), [this](int ready) { onReady(ready); });
    } catch (const std::exception& error) {
      pump_->close(error.what());
    }
  }
  if (poll_) poll_->watch(events);
}

void Driver::onShut() {
  entry_.reset();
  poll_.reset();
  if (waiter_ != nullptr) waiter_->remove(*this);
  waiter_ = nullptr;
  waiterObject_.Reset();
}

}  // namespace waterspout::binding
