#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "ring/waiter.h"
#include "transport/lanes.h"
#include "transport/observers.h"
#include "transport/stream.h"

namespace waterspout::transport {

// A stream and a link's lanes, which can come in either order, behind one lock. Any thread may drive it: the executor,
// an I/O thread and the heartbeat thread all make the same calls. After the end, every call does nothing.
class Pump {
 public:
  // Conditions, as `status` has them.
  static constexpr Flags kWantsToRead = 1;
  static constexpr Flags kWantsToWrite = 2;
  static constexpr Flags kHasHello = 4;
  static constexpr Flags kHasEnded = 8;
  // Events: a stalled lane has room again, and the application has frames to send.
  static constexpr Flags kRoomMade = 16;
  static constexpr Flags kFramesReady = 32;
  // What a thread observes if it drives that direction.
  static constexpr Flags kReading = kWantsToRead | kRoomMade | kHasEnded;
  static constexpr Flags kWriting = kWantsToWrite | kFramesReady | kHasEnded;

  // Each throws std::logic_error if the pump has a stream, or lanes, already.
  void start(std::unique_ptr<Stream> stream);
  void carry(std::unique_ptr<Lanes> lanes);
  // Takes over the stream of a pump that has no lanes, or else its outcome.
  void adopt(Pump& other);

  void sendHello(Bytes hello);
  void setEnding(Ending ending);
  void read();
  void write();
  void beat(std::chrono::milliseconds elapsed);
  // Once this returns, no thread touches the rings.
  void close(const std::string& reason = kClosedHere);

  // Acquire: matches the store in `settle`. Without the lock it can be out of date, but then the observers are told.
  [[nodiscard]] Flags status() const { return status_.load(std::memory_order_acquire); }
  [[nodiscard]] Observers& observers() { return observers_; }
  [[nodiscard]] std::shared_ptr<const Socket> socket();
  [[nodiscard]] std::vector<std::byte> hello();
  [[nodiscard]] std::optional<Outcome> outcome();

 private:
  static constexpr const char* kClosedHere = "this side closed the connection";

  template <typename Work>
  void withStream(Work work);
  void join();
  // Ends every locked call: waits for room if the stream has stalled, and tells the observers what changed.
  void settle();
  void end(Outcome outcome);

  Observers observers_;
  std::atomic<Flags> status_{0};
  std::mutex mutex_;
  ring::Waiter room_{[this] { observers_.notify(kRoomMade); }};
  std::unique_ptr<Lanes> lanes_;
  std::unique_ptr<Stream> stream_;
  // A copy, since a listener that refuses sends its hello and closes at once.
  std::vector<std::byte> hello_;
  std::optional<Outcome> outcome_;
};

}  // namespace waterspout::transport
