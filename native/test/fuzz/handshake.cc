// A stranger's first bytes. The input's first byte chooses the role, whether there is a secret, and the size of reads.
// Its next two say how much of a real peer's first flight comes before the rest, which takes the fuzzer deep into TLS.

#include <cstdlib>

#include "test/test_link.h"

namespace waterspout::transport {
namespace {

struct Choices {
  uint8_t isDialler : 1;
  uint8_t hasSecret : 1;
  uint8_t partBytes : 6;
  std::array<uint8_t, 2> genuineBytes;
};

void fuzz(Bytes bytes) {
  Arriving<Choices> arriving;
  if (!arriving.tryFill(bytes)) return;
  const Choices choices = arriving.value();
  const SideSettings settings{.secret = choices.hasSecret ? std::optional<std::string>("secret") : std::nullopt};
  Side side(choices.isDialler ? Role::kDialler : Role::kListener, settings);
  Side peer(choices.isDialler ? Role::kListener : Role::kDialler, settings);
  if (choices.isDialler) peer.input(side.output());
  const Buffer flight = peer.output();
  Bytes genuine = flight;
  try {
    side.input(takeUpTo(genuine, size_t{choices.genuineBytes[0]} + choices.genuineBytes[1]));
    side.input(bytes, size_t{choices.partBytes} + 1);
    side.output();
  } catch (const Refusal&) {
  }
  const Inbox& inbox = side.connection.inbox();
  if (inbox.hello().size() > kMaxHelloBytes) std::abort();
  // No first flight holds a hello under TLS, and the fuzzer does not know the secret.
  if (choices.hasSecret && !inbox.hello().empty()) std::abort();
}

}  // namespace
}  // namespace waterspout::transport

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  waterspout::transport::fuzz(std::as_bytes(std::span(data, size)));
  return 0;
}
