#pragma once

#include <napi.h>

#include <cstddef>
#include <cstdint>
#include <span>

// Each of these throws a TypeError or a RangeError that names the argument.
namespace waterspout::binding {

double toNumber(const Napi::Value& value, const char* name, double min, double max);

// Node-API's own conversions would wrap or truncate in silence.
int64_t toInteger(const Napi::Value& value, const char* name, int64_t min, int64_t max);

inline uint32_t toUnsigned(const Napi::Value& value, const char* name, uint32_t max = UINT32_MAX) {
  return static_cast<uint32_t>(toInteger(value, name, 0, max));
}

Napi::Array toArray(const Napi::Value& value, const char* name);

std::span<std::byte> toSharedMemory(const Napi::Value& value);

}  // namespace waterspout::binding
