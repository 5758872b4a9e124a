#pragma once

#include <poll.h>

#include <atomic>
#include <list>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "transport/pump.h"

namespace waterspout::transport {

// Drives one direction of any number of pumps, until they end.
class IoThread {
 public:
  // Pump::kReading or Pump::kWriting.
  explicit IoThread(Flags direction) : direction_(direction) {}
  ~IoThread();

  void add(std::shared_ptr<Pump> pump);

 private:
  struct Member {
    Member(IoThread& thread, std::shared_ptr<Pump> driven);

    std::shared_ptr<Pump> pump;
    std::shared_ptr<const Socket> socket;
    // Set by the pump's notifier and by the poll. Cleared by this thread before it drives the pump.
    std::atomic<bool> isDue{true};
    Observers::Entry entry;
  };

  void run();
  bool tryTakeNewcomers();
  void drive(Member& member) const;
  void sleep();
  void rouse();

  Flags direction_;
  std::pair<Socket, Socket> bell_ = Socket::pair();
  // Set by whoever rouses the thread, so that a burst rings once. Cleared by the thread before it looks for work.
  // Sequentially consistent, like `isDue`: either the thread sees the work, or the notifier sees this cleared.
  std::atomic<bool> isRoused_{false};

  std::mutex mutex_;
  std::vector<std::shared_ptr<Pump>> newcomers_;
  bool isStopping_ = false;

  // The thread's own.
  std::list<Member> members_;
  std::vector<pollfd> polled_;

  // Last, since it starts at once.
  std::thread thread_{[this] { run(); }};
};

}  // namespace waterspout::transport
