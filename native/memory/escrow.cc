#include "memory/escrow.h"

#include <atomic>
#include <utility>

namespace waterspout::memory {
namespace {

struct Directory {
  std::mutex mutex;
  std::unordered_map<int64_t, std::weak_ptr<Escrow>> escrows;
};

// Never destroyed, since threads can outlive the process's static objects.
Directory& directory() {
  static auto* const instance = new Directory;
  return *instance;
}

void forget(int64_t id) {
  const std::scoped_lock lock(directory().mutex);
  auto& escrows = directory().escrows;
  // Another thread may have opened the id again since its last holder let go.
  if (const auto entry = escrows.find(id); entry != escrows.end() && entry->second.expired()) escrows.erase(entry);
}

}  // namespace

int64_t Escrow::newId() {
  // Relaxed: any thread takes the next, and it orders nothing.
  static std::atomic<int64_t> next{1};
  return next.fetch_add(1, std::memory_order_relaxed);
}

std::shared_ptr<Escrow> Escrow::open(int64_t id) {
  // Made outside the lock, which its deleter takes.
  std::shared_ptr<Escrow> fresh(new Escrow, [id](const Escrow* escrow) {
    forget(id);
    delete escrow;
  });
  const std::scoped_lock lock(directory().mutex);
  std::weak_ptr<Escrow>& entry = directory().escrows[id];
  if (std::shared_ptr<Escrow> existing = entry.lock()) return existing;
  entry = fresh;
  return fresh;
}

void Escrow::admit() {
  const std::scoped_lock lock(mutex_);
  hasReceiver_ = true;
}

bool Escrow::tryDeposit(int64_t blockId, const std::shared_ptr<Block>& block) {
  const std::scoped_lock lock(mutex_);
  if (!hasReceiver_) return false;
  Deposits& deposits = deposits_[blockId];
  if (deposits.count++ == 0) deposits.block = block;
  return true;
}

std::shared_ptr<Block> Escrow::withdraw(int64_t blockId) {
  const std::scoped_lock lock(mutex_);
  const auto entry = deposits_.find(blockId);
  if (entry == deposits_.end()) return nullptr;
  if (--entry->second.count > 0) return entry->second.block;
  return std::move(deposits_.extract(entry).mapped().block);
}

void Escrow::abandon() {
  const std::scoped_lock lock(mutex_);
  hasReceiver_ = false;
  deposits_.clear();
}

}  // namespace waterspout::memory
