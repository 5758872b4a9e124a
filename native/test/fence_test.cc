#ifdef __linux__

#include <gtest/gtest.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <array>
#include <cerrno>
#include <cstddef>
#include <cstdlib>

#include "ring/waiter.h"
#include "test/test_ring.h"

namespace waterspout::ring {
namespace {

// As a container's profile may. It binds this thread, and those that it starts.
bool tryRefuseMembarrier() {
  std::array<sock_filter, 4> steps{{
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_membarrier, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  }};
  const sock_fprog program{steps.size(), steps.data()};
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

// Exits with 0 if a reader that parks after a long stream is woken, and its writer keeps its fence from then on.
[[noreturn]] void streamAndPark(bool isRefusedLate) {
  if (isRefusedLate) awaitFenceForAllThreads();
  const TestRing test;
  Writer writer(test.ring);
  Reader reader(test.ring, 0);
  const auto stream = [&] {
    for (uint32_t record = 0; record <= End::kQuietAdvances; ++record) {
      trySend(writer, 1);
      drain(reader);
    }
  };
  if (isRefusedLate) stream();
  if (!tryRefuseMembarrier() || (!isRefusedLate && awaitFenceForAllThreads())) std::_Exit(2);
  bool isRung = false;
  Waiter waiter([&] { isRung = true; });
  waiter.watch(reader);
  if (!waiter.tryPark()) std::_Exit(3);
  stream();
  std::_Exit(isRung && !test.ring.seats()[kWriterSeat].state.notices.areClear() ? 0 : 1);
}

TEST(FenceDeathTest, EachEndKeepsItsOwnWhereTheSystemRefusesOneForAll) {
  // In a fresh process, which has not asked yet.
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(streamAndPark(false), testing::ExitedWithCode(0), "");
  EXPECT_EXIT(streamAndPark(true), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace waterspout::ring

#endif
