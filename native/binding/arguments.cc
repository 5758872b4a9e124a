#include "binding/arguments.h"

#include <string>

namespace waterspout::binding {

double toNumber(const Napi::Value& value, const char* name, double min, double max) {
  double number = 0;
  if (napi_get_value_double(value.Env(), value, &number) != napi_ok) {
    throw Napi::TypeError::New(value.Env(), std::string(name) + " must be a number.");
  }
  if (number >= min && number <= max) return number;
  throw Napi::RangeError::New(
      value.Env(), std::string(name) + " must be from " + std::to_string(static_cast<int64_t>(min)) + " to " +
                       std::to_string(static_cast<int64_t>(max)) + ", not " + value.ToString().Utf8Value() + ".");
}

int64_t toInteger(const Napi::Value& value, const char* name, int64_t min, int64_t max) {
  const double number = toNumber(value, name, static_cast<double>(min), static_cast<double>(max));
  const auto integer = static_cast<int64_t>(number);
  if (static_cast<double>(integer) == number) return integer;
  throw Napi::RangeError::New(value.Env(), std::string(name) + " must be an integer.");
}

std::string toString(const Napi::Value& value, const char* name) {
  if (!value.IsString()) throw Napi::TypeError::New(value.Env(), std::string(name) + " must be a string.");
  return value.As<Napi::String>().Utf8Value();
}

Napi::Array toArray(const Napi::Value& value, const char* name) {
  if (!value.IsArray()) throw Napi::TypeError::New(value.Env(), std::string(name) + " must be an array.");
  return value.As<Napi::Array>();
}

std::span<const std::byte> toBytes(const Napi::Value& value, const char* name) {
  if (!value.IsTypedArray() || value.As<Napi::TypedArray>().TypedArrayType() != napi_uint8_array) {
    throw Napi::TypeError::New(value.Env(), std::string(name) + " must be a Uint8Array.");
  }
  const auto bytes = value.As<Napi::Uint8Array>();
  return std::as_bytes(std::span(bytes.Data(), bytes.ByteLength()));
}

std::span<std::byte> toSharedMemory(const Napi::Value& value) {
  napi_typedarray_type type{};
  size_t length = 0;
  void* data = nullptr;
  napi_value buffer = nullptr;
  size_t offset = 0;
  const bool isView = napi_get_typedarray_info(value.Env(), value, &type, &length, &data, &buffer, &offset) == napi_ok;
  // A plain ArrayBuffer can be detached or shrunk, which would leave the ring pointing at freed memory.
  if (!isView || type != napi_uint8_array || offset != 0 || Napi::Value(value.Env(), buffer).IsArrayBuffer()) {
    throw Napi::TypeError::New(value.Env(), "memory must be a Uint8Array over a whole SharedArrayBuffer.");
  }
  return {static_cast<std::byte*>(data), length};
}

}  // namespace waterspout::binding
