#include "binding/ends.h"

#include <cstdint>
#include <optional>

#include "binding/arguments.h"
#include "binding/methods.h"

namespace waterspout::binding {
namespace {

// Unlike a prototype, a type tag cannot be forged from JavaScript.
constexpr napi_type_tag kWriterTag{0x6f1d3c52a9e84b07, 0x8c41d7e2305b96fa};
constexpr napi_type_tag kReaderTag{0x2b97e0c4d6134f58, 0xa35f08b19c7e42d6};
constexpr napi_type_tag kCountedTag{0x94c2e17b5d0a4e63, 0xb1d84f26c07a39e5};

}  // namespace

void countAsExternal(const Napi::Value& view) {
  const auto array = view.As<Napi::TypedArray>();
  const Napi::Object buffer = array.ArrayBuffer();
  if (buffer.CheckTypeTag(&kCountedTag)) return;
  buffer.TypeTag(&kCountedTag);
  const auto bytes = static_cast<int64_t>(array.ByteLength());
  Napi::MemoryManagement::AdjustExternalMemory(view.Env(), bytes);
  const auto uncount = [bytes](Napi::Env env, void* /*data*/) {
    Napi::MemoryManagement::AdjustExternalMemory(env, -bytes);
  };
  buffer.AddFinalizer(uncount, static_cast<void*>(nullptr));
}

RingMemory::RingMemory(const Napi::Value& view)
    : bytes_(toSharedMemory(view)), view_(Napi::Persistent(view.As<Napi::Object>())) {
  countAsExternal(view);
}

Napi::Value RingMemory::offsetOf(const std::byte* payload) const {
  napi_value offset = nullptr;
  napi_create_int32(view_.Env(), payload == nullptr ? -1 : static_cast<int32_t>(payload - bytes_.data()), &offset);
  return {view_.Env(), offset};
}

RingWriter::RingWriter(const Napi::CallbackInfo& info) : ObjectWrap(info), memory_(info[0]), writer_(memory_.open()) {
  const auto self = info.This().As<Napi::Object>();
  self.TypeTag(&kWriterTag);
  self.DefineProperty(Napi::PropertyDescriptor::Value(
      "maxRecordBytes", Napi::Number::New(info.Env(), writer_.maxRecordBytes()), napi_enumerable));
  defineMethod<&RingWriter::tryClaim>(*this, self, "tryClaim");
  defineMethod<&RingWriter::publish>(*this, self, "publish");
}

Napi::Value RingWriter::tryClaim(const Napi::CallbackInfo& info) {
  const uint32_t lengthBytes = toUnsigned(info[0], "byteLength", writer_.maxRecordBytes());
  const auto tag = static_cast<int32_t>(toInteger(info[1], "tag", INT32_MIN, UINT32_MAX));
  return memory_.offsetOf(writer_.tryClaim(lengthBytes, tag));
}

void RingWriter::publish(const Napi::CallbackInfo& /*info*/) { writer_.publish(); }

RingReader::RingReader(const Napi::CallbackInfo& info)
    : ObjectWrap(info), memory_(info[0]), reader_(memory_.open(), toUnsigned(info[1], "reader")) {
  const auto self = info.This().As<Napi::Object>();
  self.TypeTag(&kReaderTag);
  defineMethod<&RingReader::tryNext>(*this, self, "tryNext");
  defineMethod<&RingReader::release>(*this, self, "release");
}

Napi::Value RingReader::tryNext(const Napi::CallbackInfo& /*info*/) {
  const std::optional<ring::Record> record = reader_.tryNext();
  return memory_.offsetOf(record ? record->payload.data() : nullptr);
}

void RingReader::release(const Napi::CallbackInfo& /*info*/) { reader_.release(); }

ring::End& toEnd(const Napi::Value& value) {
  if (value.IsObject()) {
    const auto object = value.As<Napi::Object>();
    if (object.CheckTypeTag(&kReaderTag)) return RingReader::Unwrap(object)->end();
    if (object.CheckTypeTag(&kWriterTag)) return RingWriter::Unwrap(object)->end();
  }
  throw Napi::TypeError::New(value.Env(), "end must be a RingReader or a RingWriter.");
}

}  // namespace waterspout::binding
