#include "ring/ring.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <memory>
#include <new>
#include <stdexcept>
#include <string>

namespace waterspout::ring {
namespace {

constexpr uint32_t kMagic = 0x57535232;  // "WSR2". The digit is the layout's version.

size_t seatOf(uint32_t reader, size_t readers) {
  if (reader >= readers) {
    throw std::invalid_argument("There is no reader " + std::to_string(reader) + " in a ring with " +
                                std::to_string(readers) + " of them.");
  }
  return size_t{reader} + 1;
}

void checkMemory(std::span<std::byte> memory, size_t neededBytes) {
  if (memory.size() < neededBytes) {
    throw std::invalid_argument("The ring needs " + std::to_string(neededBytes) + " bytes of memory, but was given " +
                                std::to_string(memory.size()) + ".");
  }
  if (reinterpret_cast<uintptr_t>(memory.data()) % kAlignmentBytes != 0) {
    throw std::invalid_argument("A ring's memory must start at a multiple of 8 bytes.");
  }
}

// Passes one record from the writer to each reader whose leaders have had it. A reader in a cycle never gets it.
void checkNoCycle(const std::vector<SeatSet>& waitsFor) {
  SeatSet reached = only(kWriterSeat);
  for (SeatSet before = 0; before != reached;) {
    before = reached;
    for (size_t seat = 1; seat < waitsFor.size(); ++seat) {
      if ((waitsFor[seat] & ~reached) == 0) reached |= only(seat);
    }
  }
  if (static_cast<size_t>(std::popcount(reached)) != waitsFor.size()) {
    throw std::invalid_argument("A ring's readers cannot follow each other in a cycle.");
  }
}

// A reader waits for its leaders, or else for the writer. The writer waits for the readers that nobody follows.
std::vector<SeatSet> whoWaitsForWhom(const Follows& follows) {
  std::vector<SeatSet> waitsFor(follows.size() + 1);
  SeatSet readers = 0;
  SeatSet followed = 0;
  for (uint32_t reader = 0; reader < follows.size(); ++reader) {
    const size_t seat = seatOf(reader, follows.size());
    SeatSet leaders = 0;
    for (const uint32_t leader : follows[reader]) leaders |= only(seatOf(leader, follows.size()));
    waitsFor[seat] = leaders == 0 ? only(kWriterSeat) : leaders;
    readers |= only(seat);
    followed |= leaders;
  }
  waitsFor[kWriterSeat] = readers & ~followed;
  checkNoCycle(waitsFor);
  return waitsFor;
}

Header readHeader(std::span<std::byte> memory) {
  checkMemory(memory, sizeof(Header));
  const Header header = *reinterpret_cast<const Header*>(memory.data());
  if (header.magic != kMagic) throw std::invalid_argument("This memory is not a ring: format it first.");
  checkMemory(memory, Ring::memoryBytes(header.capacityBytes, header.readers));
  return header;
}

Seat* firstSeat(std::span<std::byte> memory) { return reinterpret_cast<Seat*>(memory.data() + sizeof(Padded<Header>)); }

}  // namespace

size_t Ring::memoryBytes(uint32_t capacityBytes, size_t readers) {
  if (!std::has_single_bit(capacityBytes) || capacityBytes < kMinCapacityBytes || capacityBytes > kMaxCapacityBytes) {
    throw std::invalid_argument("A ring's capacity must be a power of two from 4 KiB to 1 GiB, not " +
                                std::to_string(capacityBytes) + " bytes.");
  }
  if (readers < 1 || readers > kMaxReaders) {
    throw std::invalid_argument("A ring has from 1 to " + std::to_string(kMaxReaders) + " readers, not " +
                                std::to_string(readers) + ".");
  }
  return sizeof(Padded<Header>) + ((readers + 1) * sizeof(Seat)) + capacityBytes;
}

Ring Ring::format(std::span<std::byte> memory, uint32_t capacityBytes, const Follows& follows) {
  const size_t neededBytes = memoryBytes(capacityBytes, follows.size());
  checkMemory(memory, neededBytes);
  const std::span<std::byte> control = memory.first(neededBytes - capacityBytes);
  if (std::ranges::any_of(control, [](std::byte byte) { return byte != std::byte{0}; })) {
    throw std::invalid_argument("This memory is in use: only zeroed memory can become a ring.");
  }

  Seat* seat = firstSeat(memory);
  for (const SeatSet waitsFor : whoWaitsForWhom(follows)) {
    new (seat) Seat;
    seat->state.waitsFor = waitsFor;
    seat++;
  }
  new (memory.data()) Header{kMagic, capacityBytes, static_cast<uint32_t>(follows.size())};
  return Ring(memory);
}

Ring::Ring(std::span<std::byte> memory)
    : header_(readHeader(memory)),
      seats_(firstSeat(memory), size_t{header_.readers} + 1),
      records_(reinterpret_cast<std::byte*>(seats_.data() + seats_.size())),
      offsetMask_(header_.capacityBytes - 1) {}

void Ring::discardRecords() const {
  const auto pageBytes = static_cast<size_t>(::sysconf(_SC_PAGESIZE));
  void* first = records_;
  size_t bytes = capacityBytes();
  if (std::align(pageBytes, pageBytes, first, bytes) != nullptr)
    ::madvise(first, bytes - (bytes % pageBytes), MADV_DONTNEED);
}

size_t Ring::seatOfReader(uint32_t reader) const { return seatOf(reader, header_.readers); }

bool Ring::waitsFor(size_t behind, size_t ahead) const { return (seats_[behind].state.waitsFor & only(ahead)) != 0; }

}  // namespace waterspout::ring
