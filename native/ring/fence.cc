#include "ring/fence.h"

#include <chrono>
#include <system_error>
#include <thread>

#ifdef __linux__
#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>
#endif

namespace waterspout::ring {
namespace {

#ifdef __linux__
bool tryRegister() { return syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0) == 0; }
bool tryFence() { return syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0) == 0; }
#else
bool tryRegister() { return false; }
bool tryFence() { return false; }
#endif

// Set by the thread that registers, and cleared by one whose fence fails. Read by every end that publishes.
std::atomic<bool> isAvailable{false};

// In a process with threads, registering waits out a grace period of the kernel's, which is many milliseconds.
bool tryStartRegistering() {
  try {
    std::thread([] { isAvailable = tryRegister() && tryFence(); }).detach();
    return true;
  } catch (const std::system_error&) {
    return false;
  }
}

}  // namespace

bool canFenceAllThreads() {
  static const bool hasAsked = tryStartRegistering();
  return hasAsked && isAvailable;
}

void fenceAllThreads() {
  if (tryFence()) return;
  // The kernel is out of memory, or a filter has been installed since. Each end goes back to its own fence, and by
  // the end of this sleep a timer's interrupt has emptied every busy core's store buffer.
  isAvailable = false;
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  fenceThisThread();
}

}  // namespace waterspout::ring
