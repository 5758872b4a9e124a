#include <gtest/gtest.h>

#include <algorithm>
#include <memory>
#include <thread>
#include <vector>

#include "memory/escrow.h"
#include "memory/spares.h"

namespace waterspout::memory {
namespace {

TEST(Escrow, TakesDepositsOnlyWhileItsReceiverIsThere) {
  const auto escrow = Escrow::open(Escrow::newId());
  const auto block = std::make_shared<Block>(8);
  EXPECT_FALSE(escrow->tryDeposit(block->id(), block));
  escrow->admit();
  EXPECT_TRUE(escrow->tryDeposit(block->id(), block));
  escrow->abandon();
  EXPECT_EQ(block.use_count(), 1);
  EXPECT_FALSE(escrow->tryDeposit(block->id(), block));
}

TEST(Escrow, GivesABlockBackOnceForEachDeposit) {
  const auto escrow = Escrow::open(Escrow::newId());
  const auto block = std::make_shared<Block>(8);
  escrow->admit();
  ASSERT_TRUE(escrow->tryDeposit(block->id(), block) && escrow->tryDeposit(block->id(), block));
  EXPECT_EQ(escrow->withdraw(block->id()), block);
  EXPECT_EQ(escrow->withdraw(block->id()), block);
  EXPECT_EQ(escrow->withdraw(block->id()), nullptr);
}

TEST(Escrow, LeaksNothingWhenSendersRaceItsReceiversGoing) {
  const int64_t id = Escrow::newId();
  const auto receiver = Escrow::open(id);
  receiver->admit();
  {
    const auto send = [id] {
      for (;; std::this_thread::yield()) {
        const auto block = std::make_shared<Block>(Spares::kSmallestBytes);
        if (!Escrow::open(id)->tryDeposit(block->id(), block)) return;
      }
    };
    const std::jthread first(send);
    const std::jthread second(send);
    while (Block::liveBytes() < 20 * Spares::kSmallestBytes) std::this_thread::yield();
    receiver->abandon();
  }
  EXPECT_EQ(Block::liveBytes(), 0U);
}

TEST(Spares, ClearsAPieceThatFitsAndUsesItAgain) {
  constexpr size_t kBytes = Spares::kSmallestBytes * 2;
  Spares spares;
  const auto used = spares.take(kBytes);
  std::ranges::fill(used, std::byte{1});
  spares.giveBack(used);

  const std::vector pieces{spares.take(kBytes + 1), spares.take(kBytes / 2), spares.takeZeroed(kBytes - 1)};
  EXPECT_EQ(pieces.back().data(), used.data());
  EXPECT_EQ(std::ranges::count(pieces.back().first(kBytes - 1), std::byte{0}), kBytes - 1);
  for (const auto piece : pieces) spares.giveBack(piece);
}

TEST(Spares, TrimsTheClosestPieceSoThatLittleIsPinned) {
  constexpr size_t kBytes = Spares::kSmallestBytes * 10;
  Spares spares;
  for (const auto piece : {spares.take(kBytes * 5 / 4), spares.take(kBytes * 3 / 2)}) {
    piece.front() = static_cast<std::byte>(piece.size() / Spares::kSmallestBytes);
    spares.giveBack(piece);
  }
  const auto piece = spares.take(kBytes);
  EXPECT_EQ(piece.size(), kBytes);
  EXPECT_EQ(piece.front(), std::byte{12});
  spares.giveBack(piece);
}

}  // namespace
}  // namespace waterspout::memory
