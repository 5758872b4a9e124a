#include "transport/heartbeat_thread.h"

#include <algorithm>

namespace waterspout::transport {
namespace {

using std::chrono::milliseconds;

constexpr int kBeatsPerTimeout = 4;
// Also often enough for another side whose timeout is far shorter than this one's.
constexpr milliseconds kLongestPeriod{250};

}  // namespace

HeartbeatThread::~HeartbeatThread() {
  {
    const std::scoped_lock lock(mutex_);
    isStopping_ = true;
  }
  condition_.notify_one();
  thread_.join();
}

void HeartbeatThread::add(const std::shared_ptr<Pump>& pump, milliseconds timeout) {
  const std::scoped_lock lock(mutex_);
  members_.push_back({pump, std::max(timeout / kBeatsPerTimeout, milliseconds(1))});
  condition_.notify_one();
}

void HeartbeatThread::run() {
  std::unique_lock lock(mutex_);
  while (const std::optional<milliseconds> elapsed = sleep(lock)) {
    std::erase_if(members_, [](const Member& member) { return member.pump.expired(); });
    const std::vector<Member> members = members_;
    lock.unlock();
    for (const Member& member : members) {
      if (const std::shared_ptr<Pump> pump = member.pump.lock()) pump->beat(*elapsed);
    }
    lock.lock();
  }
}

// Only the period counts, however long the sleep really was: if this process was stopped, the others may have been too.
std::optional<milliseconds> HeartbeatThread::sleep(std::unique_lock<std::mutex>& lock) {
  const auto start = std::chrono::steady_clock::now();
  while (!isStopping_) {
    milliseconds period = kLongestPeriod;
    for (const Member& member : members_) period = std::min(period, member.period);
    if (condition_.wait_until(lock, start + period) == std::cv_status::timeout) return period;
  }
  return std::nullopt;
}

}  // namespace waterspout::transport
