#include "binding/presence.h"

#include <atomic>
#include <utility>

#include "binding/arguments.h"

namespace waterspout::binding {
namespace {

uint8_t toFarewell(const Napi::Value& value) { return static_cast<uint8_t>(toUnsigned(value, "farewell", UINT8_MAX)); }

}  // namespace

Presence::Presence(const Napi::CallbackInfo& info) : ObjectWrap(info), onThreadExit_(toFarewell(info[3])) {
  const std::span<std::byte> words = toSharedMemory(info[0]);
  const auto index = static_cast<size_t>(toInteger(info[1], "index", 0, std::ssize(words) - 1));
  words_ = Napi::Persistent(info[0].As<Napi::Object>());

  const Napi::Array views = toArray(info[2], "rings");
  std::vector<ring::Ring> rings;
  rings.reserve(views.Length());
  for (uint32_t view = 0; view < views.Length(); ++view) rings.push_back(memories_.emplace_back(views[view]).open());
  presence_.emplace(reinterpret_cast<std::atomic<uint8_t>&>(words[index]), std::move(rings));
  // It cannot be collected now, so only the end of the thread destroys it before it has left.
  Ref();
}

Presence::~Presence() {
  if (presence_) presence_->leave(onThreadExit_);
}

void Presence::leave(const Napi::CallbackInfo& info) {
  if (!presence_) return;
  presence_->leave(toFarewell(info[0]));
  presence_.reset();
  Unref();
}

}  // namespace waterspout::binding
