#include "transport/registration.h"

#include <openssl/crypto.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <mutex>

namespace waterspout::transport {
namespace {

struct Registry {
  std::mutex mutex;
  uint64_t lastId = 0;
  std::map<uint64_t, std::shared_ptr<Pump>> pumps;
  std::weak_ptr<HeartbeatThread> heartbeats;
  std::map<Flags, std::vector<std::weak_ptr<IoThread>>> ioThreads;
};

Registry& registry();

void closeAll() {
  const std::scoped_lock lock(registry().mutex);
  for (const auto& [id, pump] : registry().pumps) pump->close();
}

Registry& registry() {
  // Never freed: the shared threads run on while a process that calls `exit` runs its static destructors.
  static Registry* const instance = [] {
    // They must be out of OpenSSL before its own exit handler frees it. Handlers run in reverse order.
    OPENSSL_init_crypto(OPENSSL_INIT_LOAD_CRYPTO_STRINGS, nullptr);
    std::atexit(closeAll);
    return new Registry;
  }();
  return *instance;
}

template <typename Thread, typename... Arguments>
std::shared_ptr<Thread> shareOrStart(std::weak_ptr<Thread>& slot, Arguments... arguments) {
  std::shared_ptr<Thread> thread = slot.lock();
  if (!thread) slot = thread = std::make_shared<Thread>(arguments...);
  return thread;
}

}  // namespace

Registration::Registration(std::chrono::milliseconds heartbeatTimeout) {
  const std::scoped_lock lock(registry().mutex);
  heartbeats_ = shareOrStart(registry().heartbeats);
  heartbeats_->add(pump_, heartbeatTimeout);
  id_ = ++registry().lastId;
  registry().pumps.emplace(id_, pump_);
}

Registration::~Registration() {
  pump_->close();
  const std::scoped_lock lock(registry().mutex);
  registry().pumps.erase(id_);
}

std::shared_ptr<Pump> Registration::find(uint64_t id) {
  const std::scoped_lock lock(registry().mutex);
  const auto found = registry().pumps.find(id);
  return found == registry().pumps.end() ? nullptr : found->second;
}

void Registration::delegate(Flags direction, size_t threads) {
  if (threads == 0) return;
  const std::scoped_lock lock(registry().mutex);
  std::vector<std::weak_ptr<IoThread>>& slots = registry().ioThreads[direction];
  slots.resize(std::max(slots.size(), threads));
  const auto leastBusy = std::min_element(slots.begin(), slots.begin() + static_cast<std::ptrdiff_t>(threads),
                                          [](const auto& a, const auto& b) { return a.use_count() < b.use_count(); });
  ioThreads_.push_back(shareOrStart(*leastBusy, direction));
  ioThreads_.back()->add(pump_);
}

}  // namespace waterspout::transport
