#pragma once

#include <openssl/ssl.h>

#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <string_view>

#include "transport/byte_queue.h"
#include "transport/wire.h"

namespace waterspout::transport {

enum class Role { kDialler, kListener };

// TLS 1.3 with a pre-shared key, between two queues of ciphertext that the caller owns. Failures throw Refusal.
class Tls {
 public:
  // RFC 8446, section 5.5, allows one AES-GCM key about 24 million records. OpenSSL leaves the counting to its caller.
  static constexpr size_t kRecordsPerKey = size_t{1} << 23;

  Tls(Role role, std::string_view secret, ByteQueue& arrived, ByteQueue& leaving,
      size_t recordsPerKey = kRecordsPerKey);
  Tls(const Tls&) = delete;
  Tls& operator=(const Tls&) = delete;

  // True once both sides have proved that they know the secret.
  [[nodiscard]] bool tryAuthenticate();
  [[nodiscard]] bool isAuthenticated() const { return isAuthenticated_; }

  // Decrypts one record onto `plaintext`. False if no whole record has arrived.
  [[nodiscard]] bool tryDecrypt(ByteQueue& plaintext);

  // Returns how many bytes the pieces held.
  size_t encrypt(std::span<const Bytes> pieces);

 private:
  struct Callbacks;

  void encryptRecord(Bytes plaintext);
  // For a call that failed: returns if it only ran out of bytes.
  void throwUnlessStarved(const char* reason);

  ByteQueue& arrived_;
  ByteQueue& leaving_;
  std::array<unsigned char, 32> key_{};
  std::unique_ptr<SSL, decltype(&SSL_free)> ssl_;
  // Joins short pieces, since each record costs a tag and a pass through the cipher.
  ByteQueue joined_;
  size_t recordsPerKey_;
  size_t sentRecords_ = 0;
  bool isStarved_ = false;
  bool isAuthenticated_ = false;
};

}  // namespace waterspout::transport
