#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "transport/descriptor.h"
#include "transport/wire.h"

namespace waterspout::transport {

struct Endpoint {
  // IPv4 or IPv6, in numbers.
  std::string address;
  uint16_t port;
};

// A stream socket that never blocks, never raises SIGPIPE and is closed on exec. Failures throw std::system_error.
class Socket {
 public:
  // A `bufferBytes` of 0 leaves the kernel's buffers to its own tuning. Accepted sockets inherit the listener's.
  static Socket listen(const Endpoint& endpoint, int bufferBytes);
  static Socket connect(const Endpoint& endpoint, int bufferBytes);
  static std::pair<Socket, Socket> pair();

  // Empty if nobody is waiting.
  [[nodiscard]] std::optional<std::pair<Socket, Endpoint>> tryAccept() const;

  // False until the socket is connected, or has failed to be.
  [[nodiscard]] bool isSettled();

  // How many bytes the kernel took: 0 if it has no room.
  [[nodiscard]] size_t send(std::span<const Bytes> pieces) const;
  // Empty if nothing has arrived, and 0 at the end of the stream.
  [[nodiscard]] std::optional<size_t> tryReceive(std::span<std::byte> space) const;

  void shutDownSending() const;

  [[nodiscard]] Endpoint localEndpoint() const;
  [[nodiscard]] int descriptor() const { return descriptor_.number(); }

 private:
  explicit Socket(int descriptor);
  static Socket open(int family, int bufferBytes);
  void setOption(int level, int name, int value) const;

  Descriptor descriptor_;
  bool isConnecting_ = false;
};

}  // namespace waterspout::transport
