#pragma once

#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

namespace waterspout::transport {

// For POSIX calls, which return -1 and set errno.
inline int checked(int result) {
  if (result < 0) throw std::system_error(errno, std::generic_category());
  return result;
}

// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number) : number_(checked(number)) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&&) = delete;
  ~Descriptor() {
    if (number_ >= 0) ::close(number_);
  }

  [[nodiscard]] int number() const { return number_; }

 private:
  int number_;
};

}  // namespace waterspout::transport
