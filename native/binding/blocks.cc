#include "binding/blocks.h"

#include <cstdint>
#include <memory>
#include <new>
#include <string>
#include <unordered_map>
#include <utility>

#include "binding/arguments.h"
#include "memory/block.h"
#include "memory/escrow.h"

namespace waterspout::binding {
namespace {

using memory::Block;

constexpr int64_t kMaxSafeInteger = (int64_t{1} << 53) - 1;

int64_t toId(const Napi::Value& value) { return toInteger(value, "id", 0, kMaxSafeInteger); }

template <typename Contents>
std::shared_ptr<Block> newBlock(Napi::Env env, Contents contents, size_t sizeBytes) {
  try {
    return std::make_shared<Block>(contents);
  } catch (const std::bad_alloc&) {
    throw Napi::RangeError::New(env, "There is no memory left for " + std::to_string(sizeBytes) + " bytes.");
  }
}

// One thread's ArrayBuffers over blocks. Each holds its block until it is collected, and with it all its subarrays.
// V8 counts each one's length as external memory, so a block that comes again must get the one that it has.
class Views : public std::enable_shared_from_this<Views> {
 public:
  static Views& of(Napi::Env env) { return **env.GetInstanceData<std::shared_ptr<Views>>(); }

  Napi::ArrayBuffer bufferOf(Napi::Env env, const std::shared_ptr<Block>& block) {
    if (const auto known = views_.find(block->data()); known != views_.end()) {
      const Napi::ArrayBuffer buffer = known->second->buffer.Value();
      if (!buffer.IsEmpty() && !buffer.IsDetached()) return buffer;
    }
    auto* view = new View{shared_from_this(), block, {}};
    napi_value created = nullptr;
    const napi_status status =
        napi_create_external_arraybuffer(env, block->data(), block->sizeBytes(), finalize, view, &created);
    // Node calls the finalizer after a generic failure too, where node-addon-api would have freed what it needs.
    if (status != napi_ok && status != napi_generic_failure) delete view;
    if (status != napi_ok) throw Napi::Error::New(env);
    const Napi::ArrayBuffer buffer(env, created);
    view->buffer = Napi::Weak(buffer);
    views_[block->data()] = view;
    return buffer;
  }

  const std::shared_ptr<Block>& blockOf(const Napi::Value& value) const {
    const auto known = value.IsArrayBuffer() ? views_.find(value.As<Napi::ArrayBuffer>().Data()) : views_.end();
    if (known == views_.end()) throw Napi::TypeError::New(value.Env(), "block must be an ArrayBuffer from allocate.");
    return known->second->block;
  }

 private:
  struct View {
    // As a thread ends, its finalizers can run after its instance data has gone.
    std::shared_ptr<Views> owner;
    std::shared_ptr<Block> block;
    Napi::Reference<Napi::ArrayBuffer> buffer;
  };

  static void finalize(napi_env /*env*/, void* data, void* finished) {
    const std::unique_ptr<View> view(static_cast<View*>(finished));
    auto& views = view->owner->views_;
    // This runs some time after the collection, and the block may have a newer view by now.
    if (const auto known = views.find(data); known != views.end() && known->second == finished) views.erase(known);
  }

  std::unordered_map<const void*, View*> views_;
};

class Escrow : public Napi::ObjectWrap<Escrow> {
 public:
  static Napi::Function define(Napi::Env env) {
    return DefineClass(
        env, "Escrow",
        {InstanceMethod<&Escrow::deposit>("deposit"), InstanceMethod<&Escrow::depositCopy>("depositCopy"),
         InstanceMethod<&Escrow::withdraw>("withdraw"), InstanceMethod<&Escrow::abandon>("abandon")});
  }

  explicit Escrow(const Napi::CallbackInfo& info)
      : ObjectWrap(info), escrow_(memory::Escrow::open(toId(info[0]))), isReceiver_(info[1].ToBoolean()) {
    if (isReceiver_) escrow_->admit();
  }

  ~Escrow() override {
    if (isReceiver_) escrow_->abandon();
  }

 private:
  Napi::Value deposit(const Napi::CallbackInfo& info) {
    const std::shared_ptr<Block>& block = Views::of(info.Env()).blockOf(info[0]);
    return depositAs(block->id(), block);
  }

  // This thread gets no view of the copy, so it is freed without a collection here.
  Napi::Value depositCopy(const Napi::CallbackInfo& info) {
    const std::span<const std::byte> bytes = toBytes(info[0], "bytes");
    const std::shared_ptr<Block> block = newBlock(info.Env(), bytes, bytes.size());
    return depositAs(info[1].IsNull() ? block->id() : toId(info[1]), block);
  }

  Napi::Value depositAs(int64_t id, const std::shared_ptr<Block>& block) {
    return escrow_->tryDeposit(id, block) ? Napi::Number::New(Env(), static_cast<double>(id)) : Env().Null();
  }

  Napi::Value withdraw(const Napi::CallbackInfo& info) {
    const std::shared_ptr<Block> block = escrow_->withdraw(toId(info[0]));
    return block ? Views::of(info.Env()).bufferOf(info.Env(), block) : info.Env().Null();
  }

  void abandon(const Napi::CallbackInfo& /*info*/) { escrow_->abandon(); }

  std::shared_ptr<memory::Escrow> escrow_;
  bool isReceiver_;
};

Napi::Value allocateBlock(const Napi::CallbackInfo& info) {
  const auto sizeBytes = static_cast<size_t>(toInteger(info[0], "byteLength", 1, Block::kMaxBytes));
  return Views::of(info.Env()).bufferOf(info.Env(), newBlock(info.Env(), sizeBytes, sizeBytes));
}

Napi::Value liveBlockBytes(const Napi::CallbackInfo& info) {
  return Napi::Number::New(info.Env(), static_cast<double>(Block::liveBytes()));
}

Napi::Value newEscrowId(const Napi::CallbackInfo& info) {
  return Napi::Number::New(info.Env(), static_cast<double>(memory::Escrow::newId()));
}

}  // namespace

void exportBlocks(Napi::Env env, Napi::Object exports) {
  env.SetInstanceData(new std::shared_ptr<Views>(std::make_shared<Views>()));
  exports["allocateBlock"] = Napi::Function::New<allocateBlock>(env, "allocateBlock");
  exports["liveBlockBytes"] = Napi::Function::New<liveBlockBytes>(env, "liveBlockBytes");
  exports["newEscrowId"] = Napi::Function::New<newEscrowId>(env, "newEscrowId");
  exports["Escrow"] = Escrow::define(env);
}

}  // namespace waterspout::binding
