#include <gtest/gtest.h>

#include <algorithm>
#include <string>
#include <vector>

#include "test_link.h"

namespace waterspout::transport {
namespace {

using Secret = std::optional<std::string>;

class ConnectionTest : public testing::TestWithParam<Secret> {};
INSTANTIATE_TEST_SUITE_P(, ConnectionTest, testing::Values(Secret(), Secret("secret")),
                         [](const auto& parameter) { return parameter.param ? "Encrypted" : "Clear"; });

const std::vector<Frame> kFrames{makeFrame(1, 0), makeFrame(2, 13), makeFrame(3, 64), makeFrame(4, 1), makeFrame(5, 0)};

void sendOnBothLanes(Side& side, const std::vector<Frame>& frames) {
  for (TestLane& lane : side.lanes) {
    for (const Frame& frame : frames) ASSERT_TRUE(lane.trySend(frame));
  }
}

TEST_P(ConnectionTest, SurvivesEverySplitOfTheBytes) {
  for (size_t split = 0, totalBytes = 0; split <= totalBytes; ++split) {
    Side dialler(Role::kDialler, {.secret = GetParam(), .batchBytes = 100});
    Side listener(Role::kListener, {.secret = GetParam()});
    sendOnBothLanes(dialler, kFrames);
    dialler.farEnd->ending = Ending::kDrained;
    totalBytes = 0;
    for (Buffer flight = dialler.output(); !flight.empty(); flight = dialler.output()) {
      Bytes rest = flight;
      listener.input(takeUpTo(rest, split - std::min(split, totalBytes)));
      listener.input(rest);
      totalBytes += flight.size();
      dialler.input(listener.output());
    }
    ASSERT_EQ(bufferOf(listener.connection.inbox().hello()), bufferOf(kHello)) << split;
    for (const TestLane& lane : listener.lanes) ASSERT_EQ(lane.received, kFrames) << split;
    ASSERT_TRUE(dialler.connection.isFinished() && listener.connection.isFinished()) << split;
  }
}

TEST_P(ConnectionTest, CarriesFramesBetweenAnySizesOfRingBatchAndWrite) {
  for (const size_t partBytes : {1U, 7U, 1000U, 1U << 20}) {
    for (const size_t batchBytes : {9U, 4096U, 1U << 20}) {
      Side large(Role::kDialler, {GetParam(), batchBytes, 1 << 16});
      Side small(Role::kListener, {.secret = GetParam()});
      std::vector<Frame> sent;
      // Around the longest record of the small ring, and enough to lap the large one.
      for (const size_t lengthBytes : {2039U, 2040U, 2041U, 0U, 30'000U, 5U, 20'001U, 17'000U}) {
        sent.push_back(makeFrame(static_cast<int32_t>(sent.size()), lengthBytes));
        while (!large.lanes[kData].trySend(sent.back())) converse(large, small, partBytes);
      }
      converse(large, small, partBytes);
      ASSERT_EQ(small.lanes[kData].received, sent) << partBytes << " " << batchBytes;
    }
  }
}

TEST_P(ConnectionTest, DeliversAnEmptyFrameThatFoundTheRingFull) {
  Side large(Role::kDialler, {.secret = GetParam(), .ringBytes = 1 << 16});
  Side small(Role::kListener, {.secret = GetParam()});
  const std::vector<Frame> sent(ring::Ring::kMinCapacityBytes / sizeof(ring::RecordHeader) + 1, makeFrame(1, 0));
  sendOnBothLanes(large, sent);
  converse(large, small);
  for (const TestLane& lane : small.lanes) EXPECT_EQ(lane.received, sent);
}

TEST(Connection, SendsControlBetweenTheSlicesOfALongRecord) {
  Side dialler(Role::kDialler, {.batchBytes = 256});
  Side listener(Role::kListener, {});
  converse(dialler, listener);
  const auto passOneBatch = [&] {
    size_t totalBytes = 0;
    for (const Bytes piece : dialler.connection.pending()) {
      listener.input(piece);
      totalBytes += piece.size();
    }
    dialler.connection.markSent(totalBytes);
    return totalBytes;
  };
  ASSERT_TRUE(dialler.lanes[kData].trySend(makeFrame(1, 2000)));
  EXPECT_EQ(passOneBatch(), 256 + sizeof(PacketHeader));
  ASSERT_TRUE(dialler.lanes[kControl].trySend(makeFrame(2, 8)));
  EXPECT_EQ(passOneBatch(), 256 + 2 * sizeof(PacketHeader));
  EXPECT_EQ(listener.lanes[kControl].received.size(), 1U);
  EXPECT_EQ(listener.lanes[kData].received.size(), 0U);
  converse(dialler, listener);
  EXPECT_EQ(listener.lanes[kData].received, std::vector{makeFrame(1, 2000)});
}

TEST(Connection, GathersManyRecordsIntoOnePiece) {
  Side side(Role::kDialler, {});
  side.output();
  for (int32_t tag = 0; tag < 100; ++tag) ASSERT_TRUE(side.lanes[kData].trySend(makeFrame(tag, 11)));
  EXPECT_EQ(side.connection.pending().size(), 2U);
}

TEST(Connection, DoesNotAnswerAnEndWhileItDrains) {
  Side dialler(Role::kDialler, {});
  Side listener(Role::kListener, {});
  dialler.farEnd->ending = Ending::kDrained;
  listener.farEnd->ending = Ending::kDraining;
  converse(dialler, listener);
  EXPECT_FALSE(dialler.connection.inbox().hasEnded());
  sendOnBothLanes(listener, kFrames);
  listener.farEnd->ending = Ending::kDrained;
  converse(dialler, listener);
  EXPECT_TRUE(dialler.connection.isFinished());
  EXPECT_EQ(dialler.lanes[kData].received, kFrames);
}

TEST(Connection, RefusesWhatBreaksTheProtocol) {
  constexpr auto kHead = static_cast<uint32_t>(kHeadTag);
  constexpr auto kPiece = static_cast<uint32_t>(kPieceTag);
  const std::vector<std::pair<const char*, std::vector<uint32_t>>> cases{
      {"an unknown packet", {5, 0}},
      {"a second hello", {2, 4, 0}},
      {"a heartbeat with a body", {3, 4, 0}},
      {"data after the end", {4, 0, 1, 8, 0, 0}},
      {"an unknown tag", {1, 8, 0, kPiece - 1}},
      {"a record past the limit", {1, 8, kMaxFrameBytes + 1, 0}},
      {"a piece with no head", {1, 16, 8, kPiece, 0, 0}},
      {"a short head", {1, 16, 4, kHead, 0, 0}},
      {"a head of nothing", {1, 16, 8, kHead, 0, 0}},
      {"a head past the limit", {1, 16, 8, kHead, 0, kMaxFrameBytes + 1}},
      {"a head with a negative tag", {1, 16, 8, kHead, kHead, 8}},
      {"a piece longer than its frame", {1, 24, 8, kHead, 0, 8, 9, kPiece}},
      {"a frame among pieces", {1, 24, 8, kHead, 0, 8, 0, 0}},
  };
  for (const auto& [name, words] : cases) {
    Side dialler(Role::kDialler, {});
    Side listener(Role::kListener, {});
    converse(dialler, listener);
    EXPECT_THROW(listener.input(std::as_bytes(std::span(words))), Refusal) << name;
  }
}

}  // namespace
}  // namespace waterspout::transport
