#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "transport/heartbeat_thread.h"
#include "transport/io_thread.h"
#include "transport/pump.h"

namespace waterspout::transport {

// Owns a pump, makes it known to the process's other threads, and closes it in the end. The shared threads run only
// while some registration needs them.
class Registration {
 public:
  explicit Registration(std::chrono::milliseconds heartbeatTimeout);
  ~Registration();
  Registration(const Registration&) = delete;
  Registration& operator=(const Registration&) = delete;

  // From any thread. Null if that registration is gone.
  static std::shared_ptr<Pump> find(uint64_t id);

  // Hands Pump::kReading or Pump::kWriting to the least busy of that many threads.
  void delegate(Flags direction, size_t threads);

  [[nodiscard]] uint64_t id() const { return id_; }
  [[nodiscard]] Pump& pump() const { return *pump_; }

 private:
  std::shared_ptr<Pump> pump_ = std::make_shared<Pump>();
  uint64_t id_;
  std::shared_ptr<HeartbeatThread> heartbeats_;
  std::vector<std::shared_ptr<IoThread>> ioThreads_;
};

}  // namespace waterspout::transport
