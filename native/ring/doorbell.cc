#include "ring/doorbell.h"

#include <array>
#include <atomic>
#include <mutex>
#include <utility>
#include <vector>

namespace waterspout::ring {
namespace {

// The live doorbells are spread over many locks, so that waking one thread does not hold up waking another.
struct Shard {
  std::mutex mutex;
  std::vector<const Doorbell*> doorbells;
};

Shard& shardOf(DoorbellId id) {
  // Never freed: other threads can still be ringing while the process runs its static destructors.
  static auto* const shards = new std::array<Shard, 64>;
  return (*shards)[static_cast<uint64_t>(id) % shards->size()];
}

DoorbellId nextId() {
  // Any thread adds to it. Relaxed, since it orders nothing: the ids need only differ.
  static std::atomic<uint64_t> last{0};
  return DoorbellId{last.fetch_add(1, std::memory_order_relaxed) + 1};
}

}  // namespace

Doorbell::Doorbell(std::function<void()> onRing) : id_(nextId()), onRing_(std::move(onRing)) {
  Shard& shard = shardOf(id_);
  const std::scoped_lock lock(shard.mutex);
  shard.doorbells.push_back(this);
}

Doorbell::~Doorbell() {
  Shard& shard = shardOf(id_);
  const std::scoped_lock lock(shard.mutex);
  std::erase(shard.doorbells, this);
}

void Doorbell::ring(DoorbellId id) {
  Shard& shard = shardOf(id);
  const std::scoped_lock lock(shard.mutex);
  for (const Doorbell* doorbell : shard.doorbells) {
    if (doorbell->id_ == id) doorbell->onRing_();
  }
}

}  // namespace waterspout::ring
