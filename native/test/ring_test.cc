#include <gtest/gtest.h>

#include <stdexcept>

#include "test/test_ring.h"

namespace waterspout::ring {
namespace {

using Tags = std::vector<int32_t>;

TEST(Ring, ShowsABatchOnlyOnceItIsPublished) {
  const TestRing test;
  Writer writer(test.ring);
  Reader reader(test.ring, 0);
  for (const int32_t tag : {INT32_MIN, -1, INT32_MAX}) ASSERT_NE(writer.tryClaim(0, tag), nullptr);
  EXPECT_EQ(drain(reader), Tags{});
  writer.publish();
  EXPECT_EQ(drain(reader), (Tags{INT32_MIN, -1, INT32_MAX}));
}

TEST(Ring, SeesOnlyWhatWasThereAtItsLastLook) {
  const TestRing test;
  Writer writer(test.ring);
  Reader reader(test.ring, 0);
  for (const int32_t tag : {1, 2}) trySend(writer, tag);
  ASSERT_TRUE(reader.isReady());
  trySend(writer, 3);
  Tags seen;
  while (reader.hasSeenMore()) seen.push_back(reader.tryNext().value().tag);
  EXPECT_EQ(seen, (Tags{1, 2}));
  EXPECT_EQ(drain(reader), Tags{3});
}

TEST(Ring, UsesEveryByteAndReusesOnlyWhatIsReleased) {
  const TestRing test;
  Writer writer(test.ring);
  Reader reader(test.ring, 0);
  EXPECT_EQ(fill(writer, 8), kCapacityBytes / 16);
  ASSERT_TRUE(reader.tryNext() && reader.tryNext());
  EXPECT_EQ(fill(writer, 8), 0);
  reader.release();
  EXPECT_EQ(fill(writer, 8), 2);
}

TEST(Ring, FitsTheLongestRecordUnsplitWhereverTheLapEnds) {
  for (uint32_t startBytes = 0; startBytes < kCapacityBytes; startBytes += kAlignmentBytes) {
    const TestRing test;
    Writer writer(test.ring);
    Reader reader(test.ring, 0);
    while (test.ring.seats()[kWriterSeat].sequence.get() < startBytes) trySend(writer, 0);
    drain(reader);

    ASSERT_TRUE(trySend(writer, 7, writer.maxRecordBytes())) << "from " << startBytes;
    const Record record = reader.tryNext().value();
    ASSERT_EQ(record.tag, 7);
    ASSERT_EQ(record.payload.size(), kCapacityBytes / 2 - 8);
    ASSERT_LE(&record.payload.back(), &test.memory.back());
    ASSERT_FALSE(reader.tryNext());
  }
}

TEST(Ring, GoesOnPastFourGibibytes) {
  const TestRing test;
  for (Seat& seat : test.ring.seats()) seat.sequence.set((uint64_t{1} << 32) - 16);
  Writer writer(test.ring);
  Reader reader(test.ring, 0);
  for (const int32_t tag : {1, 2, 3}) ASSERT_TRUE(trySend(writer, tag, 100));
  EXPECT_EQ(drain(reader), (Tags{1, 2, 3}));
}

TEST(Ring, HoldsAReaderBehindAllItsLeadersAndTheWriterBehindTheLast) {
  const TestRing test({{1, 2}, {}, {}});
  Writer writer(test.ring);
  Reader last(test.ring, 0);
  Reader left(test.ring, 1);
  Reader right(test.ring, 2);
  const size_t records = fill(writer);
  EXPECT_EQ(drain(left).size(), records);
  EXPECT_FALSE(last.tryNext());
  EXPECT_EQ(drain(right).size(), records);
  EXPECT_EQ(fill(writer), 0);
  EXPECT_EQ(drain(last).size(), records);
  EXPECT_EQ(fill(writer), records);
}

TEST(Ring, HoldsTheWriterBehindTheSlowestOfTheMostReaders) {
  const TestRing test{Follows(Ring::kMaxReaders)};
  Writer writer(test.ring);
  const int records = fill(writer);
  for (uint32_t index = 0; index < Ring::kMaxReaders; ++index) {
    ASSERT_EQ(fill(writer), 0);
    Reader reader(test.ring, index);
    drain(reader);
  }
  EXPECT_EQ(fill(writer), records);
}

TEST(Ring, LetsASuccessorGoOnFromWhatWasPublishedAndReleased) {
  const TestRing test;
  {
    Writer writer(test.ring);
    Reader reader(test.ring, 0);
    EXPECT_THROW(Writer{test.ring}, std::logic_error);
    EXPECT_THROW(Reader(test.ring, 0), std::logic_error);
    trySend(writer, 1);
    drain(reader);
    trySend(writer, 2);
    ASSERT_TRUE(reader.tryNext());
    ASSERT_NE(writer.tryClaim(0, 3), nullptr);
  }
  Writer writer(test.ring);
  Reader reader(test.ring, 0);
  trySend(writer, 4);
  EXPECT_EQ(drain(reader), (Tags{2, 4}));
}

TEST(Ring, RefusesABadShape) {
  for (const uint32_t capacityBytes : {0U, 2048U, 5000U, 1U << 31}) {
    EXPECT_THROW(Ring::memoryBytes(capacityBytes, 1), std::invalid_argument);
  }
  for (const Follows& follows : {Follows(), Follows(64), Follows(1, {0}), Follows(1, {1}), Follows{{}, {2}, {1}}}) {
    EXPECT_THROW(TestRing{follows}, std::invalid_argument);
  }
}

TEST(Ring, RefusesBadMemory) {
  TestRing test;
  std::vector<std::byte> zeroed(test.memory.size() + 1);
  EXPECT_THROW(Ring{zeroed}, std::invalid_argument);
  EXPECT_THROW(Ring{std::span(test.memory).first(kCapacityBytes)}, std::invalid_argument);
  EXPECT_THROW(Ring::format(std::span(zeroed).subspan(1), kCapacityBytes, Follows(1)), std::invalid_argument);
  EXPECT_THROW(Ring::format(test.memory, kCapacityBytes, Follows(1)), std::invalid_argument);
}

}  // namespace
}  // namespace waterspout::ring
