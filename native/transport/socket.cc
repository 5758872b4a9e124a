#include "transport/socket.h"

#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <memory>
#include <stdexcept>
#include <string_view>

namespace waterspout::transport {
namespace {

// Where it can be, a socket is made with its flags, since another thread may fork before a second call sets them.
#ifdef SOCK_CLOEXEC
constexpr int kFlags = SOCK_CLOEXEC | SOCK_NONBLOCK;
int acceptWithFlags(int listener, sockaddr* address, socklen_t* size) {
  return accept4(listener, address, size, kFlags);
}
#else
constexpr int kFlags = 0;
constexpr auto acceptWithFlags = accept;
#endif

// More than a batch has. Any beyond it would leave in the next call.
constexpr size_t kMaxPieces = 16;

bool shouldTryLater() { return errno == EAGAIN || errno == EINTR; }

// Linux gives `accept` the errors of a connection that broke while it waited. They say nothing of the listener.
bool isLostInQueue() {
  constexpr std::array kErrors{ECONNABORTED, EPROTO,      ENOPROTOOPT, EOPNOTSUPP,
                               ENETDOWN,     ENETUNREACH, EHOSTDOWN,   EHOSTUNREACH};
  return std::ranges::find(kErrors, errno) != kErrors.end();
}

std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> parse(const Endpoint& endpoint) {
  addrinfo hints{};
  hints.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV;
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  if (getaddrinfo(endpoint.address.c_str(), std::to_string(endpoint.port).c_str(), &hints, &found) != 0) {
    throw std::invalid_argument(endpoint.address + " is not an IP address");
  }
  return {found, freeaddrinfo};
}

// Nothing on loopback can be congested, and an algorithm that paces, such as BBR, spends timers on slowing it down.
// Reno is in every Linux, and open to every user. It must be chosen before the connection is made.
void avoidPacingOnLoopback([[maybe_unused]] const Socket& socket, [[maybe_unused]] const Endpoint& endpoint) {
#ifdef __linux__
  constexpr std::string_view kReno = "reno";
  if (endpoint.address.starts_with("127.") || endpoint.address == "::1") {
    setsockopt(socket.descriptor(), IPPROTO_TCP, TCP_CONGESTION, kReno.data(), kReno.size());
  }
#endif
}

// An address for the kernel to fill in.
struct Address {
  sockaddr_storage storage{};
  socklen_t size = sizeof(storage);

  sockaddr* pointer() { return reinterpret_cast<sockaddr*>(&storage); }

  Endpoint toEndpoint() {
    std::array<char, NI_MAXHOST> host{};
    std::array<char, NI_MAXSERV> port{'0'};
    getnameinfo(pointer(), size, host.data(), NI_MAXHOST, port.data(), NI_MAXSERV, NI_NUMERICHOST | NI_NUMERICSERV);
    return {host.data(), static_cast<uint16_t>(std::stoi(port.data()))};
  }
};

}  // namespace

Socket::Socket(int descriptor) : descriptor_(descriptor) {
  if constexpr (kFlags == 0) {
    checked(fcntl(descriptor, F_SETFD, FD_CLOEXEC));
    checked(fcntl(descriptor, F_SETFL, O_NONBLOCK));
  }
}

Socket Socket::open(int family, int bufferBytes) {
  Socket socket(::socket(family, SOCK_STREAM | kFlags, 0));
  // Before any connection, whose window scale is fixed by its first packet.
  if (bufferBytes > 0) {
    socket.setOption(SOL_SOCKET, SO_SNDBUF, bufferBytes);
    socket.setOption(SOL_SOCKET, SO_RCVBUF, bufferBytes);
  }
  return socket;
}

Socket Socket::listen(const Endpoint& endpoint, int bufferBytes) {
  const auto address = parse(endpoint);
  Socket socket = open(address->ai_family, bufferBytes);
  avoidPacingOnLoopback(socket, endpoint);
  // A worker that restarts takes its port back at once.
  socket.setOption(SOL_SOCKET, SO_REUSEADDR, 1);
  checked(bind(socket.descriptor(), address->ai_addr, address->ai_addrlen));
  checked(::listen(socket.descriptor(), SOMAXCONN));
  return socket;
}

Socket Socket::connect(const Endpoint& endpoint, int bufferBytes) {
  const auto address = parse(endpoint);
  Socket socket = open(address->ai_family, bufferBytes);
  avoidPacingOnLoopback(socket, endpoint);
  socket.setOption(IPPROTO_TCP, TCP_NODELAY, 1);
  const int result = ::connect(socket.descriptor(), address->ai_addr, address->ai_addrlen);
  socket.isConnecting_ = result < 0 && (errno == EINPROGRESS || errno == EINTR);
  if (!socket.isConnecting_) checked(result);
  return socket;
}

std::pair<Socket, Socket> Socket::pair() {
  std::array<int, 2> descriptors{};
  checked(socketpair(AF_UNIX, SOCK_STREAM | kFlags, 0, descriptors.data()));
  return {Socket(descriptors[0]), Socket(descriptors[1])};
}

std::optional<std::pair<Socket, Endpoint>> Socket::tryAccept() const {
  Address remote;
  const int accepted = acceptWithFlags(descriptor(), remote.pointer(), &remote.size);
  if (accepted < 0 && (shouldTryLater() || isLostInQueue())) return std::nullopt;
  Socket socket(accepted);
  socket.setOption(IPPROTO_TCP, TCP_NODELAY, 1);
  return std::pair(std::move(socket), remote.toEndpoint());
}

bool Socket::isSettled() {
  if (!isConnecting_) return true;
  pollfd wanted{descriptor(), POLLOUT, 0};
  isConnecting_ = poll(&wanted, 1, 0) <= 0;
  return !isConnecting_;
}

size_t Socket::send(std::span<const Bytes> pieces) const {
  std::array<iovec, kMaxPieces> vectors;
  pieces = takeUpTo(pieces, kMaxPieces);
  std::ranges::transform(pieces, vectors.begin(),
                         [](Bytes piece) { return iovec{const_cast<std::byte*>(piece.data()), piece.size()}; });
  msghdr message{};
  message.msg_iov = vectors.data();
  message.msg_iovlen = static_cast<decltype(message.msg_iovlen)>(pieces.size());
  const ssize_t count = sendmsg(descriptor(), &message, MSG_NOSIGNAL);
  if (count < 0 && shouldTryLater()) return 0;
  return static_cast<size_t>(checked(static_cast<int>(count)));
}

std::optional<size_t> Socket::tryReceive(std::span<std::byte> space) const {
  const ssize_t count = recv(descriptor(), space.data(), space.size(), 0);
  if (count < 0 && shouldTryLater()) return std::nullopt;
  return checked(static_cast<int>(count));
}

// It fails only on a socket that is broken already, which the next read reports.
void Socket::shutDownSending() const { shutdown(descriptor(), SHUT_WR); }

Endpoint Socket::localEndpoint() const {
  Address local;
  checked(getsockname(descriptor(), local.pointer(), &local.size));
  return local.toEndpoint();
}

void Socket::setOption(int level, int name, int value) const {
  checked(setsockopt(descriptor(), level, name, &value, sizeof(value)));
}

}  // namespace waterspout::transport
