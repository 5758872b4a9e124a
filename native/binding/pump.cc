#include "binding/pump.h"

#include <array>
#include <memory>
#include <utility>

#include "binding/arguments.h"
#include "binding/listener.h"

namespace waterspout::binding {
namespace {

constexpr int64_t kMaxBatchBytes = int64_t{1} << 30;
constexpr uint32_t kMaxThreads = 1024;

transport::StreamSettings toSettings(const Napi::CallbackInfo& info) {
  return {
      .secret = info[1].IsNull() ? std::nullopt : std::optional(toString(info[1], "secret")),
      .batchBytes = static_cast<size_t>(toInteger(info[2], "batchBytes", 1, kMaxBatchBytes)),
      .heartbeatTimeout = std::chrono::milliseconds(toInteger(info[3], "heartbeatTimeoutMs", 1, INT32_MAX)),
  };
}

}  // namespace

Napi::Function Pump::define(Napi::Env env) {
  return DefineClass(env, "Pump",
                     {
                         InstanceMethod<&Pump::connect>("connect"),
                         InstanceMethod<&Pump::tryAccept>("tryAccept"),
                         InstanceMethod<&Pump::sendHello>("sendHello"),
                         InstanceMethod<&Pump::carry>("carry"),
                         InstanceMethod<&Pump::adopt>("adopt"),
                         InstanceMethod<&Pump::hello>("hello"),
                         InstanceMethod<&Pump::outcome>("outcome"),
                         InstanceMethod<&Pump::close>("close"),
                     });
}

Pump::Pump(const Napi::CallbackInfo& info)
    : ObjectWrap(info),
      LoopObject(info, "waterspout.Pump", "onChange"),
      settings_(toSettings(info)),
      registration_(std::in_place, settings_.heartbeatTimeout) {
  const auto self = info.This().As<Napi::Object>();
  self.TypeTag(&kTag);
  self.Set("id", static_cast<double>(registration_->id()));
  entry_.emplace(openPump().observers(), transport::Pump::kHasHello | transport::Pump::kHasEnded, [this] { signal(); });
}

transport::Pump& Pump::openPump() {
  if (!registration_) throw Napi::Error::New(Env(), "This pump is closed.");
  return registration_->pump();
}

void Pump::start(transport::Socket socket, transport::Role role) {
  openPump().start(std::make_unique<transport::Stream>(std::move(socket), role, settings_));
}

void Pump::connect(const Napi::CallbackInfo& info) {
  start(transport::Socket::connect(toEndpoint(info[0], info[1]), toBufferBytes(info[2])), transport::Role::kDialler);
}

Napi::Value Pump::tryAccept(const Napi::CallbackInfo& info) {
  auto accepted = toInstance<binding::Listener>(info[0], "listener").socket().tryAccept();
  if (!accepted) return info.Env().Null();
  start(std::move(accepted->first), transport::Role::kListener);
  Napi::Object remote = Napi::Object::New(info.Env());
  remote.Set("address", accepted->second.address);
  remote.Set("port", accepted->second.port);
  return remote;
}

void Pump::sendHello(const Napi::CallbackInfo& info) { openPump().sendHello(toBytes(info[0], "bytes")); }

ring::Ring Pump::holdRing(const Napi::Value& memory) { return rings_.emplace_back(memory).open(); }

void Pump::carry(const Napi::CallbackInfo& info) {
  const Napi::Array memories = toArray(info[0], "rings");
  const transport::RingPair control{holdRing(memories[0U]), holdRing(memories[1U])};
  const transport::RingPair data{holdRing(memories[2U]), holdRing(memories[3U])};
  openPump().carry(std::make_unique<transport::Lanes>(control, data, toUnsigned(info[1], "maxFrameBytes")));
  registration_->delegate(transport::Pump::kWriting, toUnsigned(info[2], "sendThreads", kMaxThreads));
  registration_->delegate(transport::Pump::kReading, toUnsigned(info[3], "receiveThreads", kMaxThreads));
}

void Pump::adopt(const Napi::CallbackInfo& info) { openPump().adopt(toInstance<Pump>(info[0], "other").openPump()); }

Napi::Value Pump::hello(const Napi::CallbackInfo& info) {
  const std::vector<std::byte> bytes = openPump().hello();
  if (bytes.empty()) return info.Env().Null();
  return Napi::Buffer<std::byte>::Copy(info.Env(), bytes.data(), bytes.size());
}

Napi::Value Pump::outcome(const Napi::CallbackInfo& info) {
  constexpr std::array kKinds{"finished", "broken", "refused"};
  const std::optional<transport::Outcome> found = openPump().outcome();
  if (!found) return info.Env().Null();
  Napi::Object result = Napi::Object::New(info.Env());
  result.Set("kind", kKinds.at(static_cast<size_t>(found->kind)));
  result.Set("reason", found->reason);
  return result;
}

void Pump::close(const Napi::CallbackInfo& /*info*/) { shut(); }

void Pump::onShut() {
  entry_.reset();
  registration_.reset();
  rings_.clear();
}

}  // namespace waterspout::binding
