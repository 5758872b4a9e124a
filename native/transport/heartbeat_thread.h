#pragma once

#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "transport/pump.h"

namespace waterspout::transport {

// Beats for pumps until they end, whatever their own threads are doing.
class HeartbeatThread {
 public:
  HeartbeatThread() = default;
  ~HeartbeatThread();

  void add(const std::shared_ptr<Pump>& pump, std::chrono::milliseconds timeout);

 private:
  struct Member {
    std::weak_ptr<Pump> pump;
    std::chrono::milliseconds period;
  };

  void run();
  // Empty when the thread should stop. Otherwise the time that counts as having passed.
  std::optional<std::chrono::milliseconds> sleep(std::unique_lock<std::mutex>& lock);

  std::mutex mutex_;
  std::condition_variable condition_;
  std::vector<Member> members_;
  bool isStopping_ = false;
  // Last, since it starts at once.
  std::thread thread_{[this] { run(); }};
};

}  // namespace waterspout::transport
