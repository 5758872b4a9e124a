// The addon's entry point. src/link/addon-types.ts describes what it exports.

#include <fcntl.h>
#include <napi.h>

#include <csignal>
#include <cstdint>

#ifdef __linux__
#include <sys/prctl.h>
#endif

#include "binding/arguments.h"
#include "binding/blocks.h"
#include "binding/driver.h"
#include "binding/ends.h"
#include "binding/listener.h"
#include "binding/presence.h"
#include "binding/pump.h"
#include "binding/waiter.h"
#include "ring/ring.h"
#include "transport/descriptor.h"

namespace waterspout::binding {
namespace {

ring::Follows toFollows(const Napi::Value& value) {
  const Napi::Array readers = toArray(value, "follows");
  ring::Follows follows;
  for (uint32_t reader = 0; reader < readers.Length(); ++reader) {
    const Napi::Array leaders = toArray(readers[reader], "Each item of follows");
    auto& row = follows.emplace_back();
    for (uint32_t index = 0; index < leaders.Length(); ++index) row.push_back(toUnsigned(leaders[index], "A reader"));
  }
  return follows;
}

Napi::Value ringMemoryBytes(const Napi::CallbackInfo& info) {
  const size_t bytes = ring::Ring::memoryBytes(toUnsigned(info[0], "capacity"), toUnsigned(info[1], "readers"));
  return Napi::Number::New(info.Env(), static_cast<double>(bytes));
}

void formatRing(const Napi::CallbackInfo& info) {
  ring::Ring::format(toSharedMemory(info[0]), toUnsigned(info[1], "capacity"), toFollows(info[2]));
  countAsExternal(info[0]);
}

void discardRecords(const Napi::CallbackInfo& info) { ring::Ring(toSharedMemory(info[0])).discardRecords(); }

void dieWithParent(const Napi::CallbackInfo& /*info*/) {
#ifdef __linux__
  prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
}

Napi::Value duplicateDescriptor(const Napi::CallbackInfo& info) {
  const int original = static_cast<int>(toInteger(info[0], "descriptor", 0, INT32_MAX));
  return Napi::Number::New(info.Env(), transport::checked(::fcntl(original, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)));
}

Napi::Object initialize(Napi::Env env, Napi::Object exports) {
  exports["ringMemoryBytes"] = Napi::Function::New<ringMemoryBytes>(env, "ringMemoryBytes");
  exports["formatRing"] = Napi::Function::New<formatRing>(env, "formatRing");
  exports["discardRecords"] = Napi::Function::New<discardRecords>(env, "discardRecords");
  exports["dieWithParent"] = Napi::Function::New<dieWithParent>(env, "dieWithParent");
  exports["duplicateDescriptor"] = Napi::Function::New<duplicateDescriptor>(env, "duplicateDescriptor");
  exports["RingWriter"] = RingWriter::define(env);
  exports["RingReader"] = RingReader::define(env);
  exports["Waiter"] = Waiter::define(env);
  exports["Presence"] = Presence::define(env);
  exports["Listener"] = Listener::define(env);
  exports["Pump"] = Pump::define(env);
  exports["Driver"] = Driver::define(env);
  exportBlocks(env, exports);
  return exports;
}

}  // namespace

NODE_API_MODULE(waterspout, initialize)

}  // namespace waterspout::binding
