#pragma once

#include <cstdint>
#include <functional>
#include <mutex>
#include <utility>
#include <vector>

namespace waterspout::transport {

// A set of a pump's conditions and events.
using Flags = uint32_t;

// The threads that want to hear of a pump's changes.
class Observers {
 public:
  // Once it is destroyed, `onChange` is not running and never will.
  class Entry {
   public:
    // `onChange` runs on any thread, under locks, and may do no more than rouse its own.
    Entry(Observers& observers, Flags wanted, std::function<void()> onChange)
        : observers_(observers), wanted_(wanted), onChange_(std::move(onChange)) {
      const std::scoped_lock lock(observers_.mutex_);
      observers_.entries_.push_back(this);
    }

    ~Entry() {
      const std::scoped_lock lock(observers_.mutex_);
      std::erase(observers_.entries_, this);
    }

    Entry(const Entry&) = delete;
    Entry& operator=(const Entry&) = delete;

   private:
    friend class Observers;

    Observers& observers_;
    Flags wanted_;
    std::function<void()> onChange_;
  };

  void notify(Flags changed) {
    const std::scoped_lock lock(mutex_);
    for (const Entry* entry : entries_) {
      if ((entry->wanted_ & changed) != 0) entry->onChange_();
    }
  }

 private:
  // No other lock is taken under it, so it can be taken under any.
  std::mutex mutex_;
  std::vector<const Entry*> entries_;
};

}  // namespace waterspout::transport
