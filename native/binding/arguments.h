#pragma once

#include <napi.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "transport/socket.h"

// Each of these throws a TypeError or a RangeError that names the argument.
namespace waterspout::binding {

double toNumber(const Napi::Value& value, const char* name, double min, double max);

// Node-API's own conversions would wrap or truncate in silence.
int64_t toInteger(const Napi::Value& value, const char* name, int64_t min, int64_t max);

inline uint32_t toUnsigned(const Napi::Value& value, const char* name, uint32_t max = UINT32_MAX) {
  return static_cast<uint32_t>(toInteger(value, name, 0, max));
}

std::string toString(const Napi::Value& value, const char* name);

Napi::Array toArray(const Napi::Value& value, const char* name);

// Valid until JavaScript next runs.
std::span<const std::byte> toBytes(const Napi::Value& value, const char* name);

std::span<std::byte> toSharedMemory(const Napi::Value& value);

inline transport::Endpoint toEndpoint(const Napi::Value& address, const Napi::Value& port) {
  return {toString(address, "address"), static_cast<uint16_t>(toUnsigned(port, "port", UINT16_MAX))};
}

// 0 for null.
inline int toBufferBytes(const Napi::Value& value) {
  return value.IsNull() ? 0 : static_cast<int>(toInteger(value, "bufferBytes", 1, INT32_MAX));
}

template <typename Wrapped>
Wrapped& toInstance(const Napi::Value& value, const char* name) {
  if (!value.IsObject() || !value.As<Napi::Object>().CheckTypeTag(&Wrapped::kTag)) {
    throw Napi::TypeError::New(value.Env(), std::string(name) + " is not of the right class.");
  }
  return *Wrapped::Unwrap(value.As<Napi::Object>());
}

}  // namespace waterspout::binding
