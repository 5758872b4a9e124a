#pragma once

#include <napi.h>

#include <cstddef>
#include <span>

#include "ring/reader.h"
#include "ring/writer.h"

namespace waterspout::binding {

// V8 does not count a SharedArrayBuffer as a reason to collect garbage, so a thread with a quiet heap would keep every
// ring that it had ever seen. This counts the buffer of `view`, which `toSharedMemory` has accepted, once a thread.
void countAsExternal(const Napi::Value& view);

// Holds a ring's SharedArrayBuffer for this thread, so that it outlives the thread that made it.
class RingMemory {
 public:
  explicit RingMemory(const Napi::Value& view);

  [[nodiscard]] ring::Ring open() const { return ring::Ring(bytes_); }

  // The offset of `payload` in the buffer, or -1 for null.
  [[nodiscard]] Napi::Value offsetOf(const std::byte* payload) const;

 private:
  std::span<std::byte> bytes_;
  Napi::ObjectReference view_;
};

class RingWriter : public Napi::ObjectWrap<RingWriter> {
 public:
  static Napi::Function define(Napi::Env env) { return DefineClass(env, "RingWriter", {}); }
  explicit RingWriter(const Napi::CallbackInfo& info);

  ring::End& end() { return writer_; }

 private:
  Napi::Value tryClaim(const Napi::CallbackInfo& info);
  void publish(const Napi::CallbackInfo& info);

  RingMemory memory_;
  ring::Writer writer_;
};

class RingReader : public Napi::ObjectWrap<RingReader> {
 public:
  static Napi::Function define(Napi::Env env) { return DefineClass(env, "RingReader", {}); }
  explicit RingReader(const Napi::CallbackInfo& info);

  ring::End& end() { return reader_; }

 private:
  Napi::Value tryNext(const Napi::CallbackInfo& info);
  void release(const Napi::CallbackInfo& info);

  RingMemory memory_;
  ring::Reader reader_;
};

// Throws a TypeError unless `value` is a RingWriter or a RingReader.
ring::End& toEnd(const Napi::Value& value);

}  // namespace waterspout::binding
