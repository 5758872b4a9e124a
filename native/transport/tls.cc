#include "transport/tls.h"

#include <openssl/err.h>
#include <openssl/evp.h>

#include <algorithm>
#include <new>
#include <stdexcept>
#include <string>
#include <utility>

namespace waterspout::transport {
namespace {

constexpr size_t kRecordBytes = SSL3_RT_MAX_PLAIN_LENGTH;
constexpr std::string_view kIdentity = "waterspout";
constexpr const char* kWrongSecret = "the secret differs between the two sides";

void check(bool succeeded) {
  if (succeeded) return;
  ERR_clear_error();
  throw std::runtime_error("OpenSSL could not set up TLS 1.3");
}

}  // namespace

struct Tls::Callbacks {
  static int read(BIO* bio, char* into, int capacity) {
    Tls& tls = *static_cast<Tls*>(BIO_get_data(bio));
    BIO_clear_retry_flags(bio);
    if (tls.arrived_.isEmpty()) {
      tls.isStarved_ = true;
      BIO_set_retry_read(bio);
      return -1;
    }
    Bytes arrived = tls.arrived_.bytes();
    const Bytes part = takeUpTo(arrived, static_cast<size_t>(capacity));
    std::ranges::copy(part, reinterpret_cast<std::byte*>(into));
    tls.arrived_.drop(part.size());
    return static_cast<int>(part.size());
  }

  // No exception may pass through OpenSSL, which is C.
  static int write(BIO* bio, const char* from, int count) try {
    static_cast<Tls*>(BIO_get_data(bio))->leaving_.append(std::as_bytes(std::span(from, static_cast<size_t>(count))));
    return count;
  } catch (const std::bad_alloc&) {
    return -1;
  }

  static long control(BIO* /*bio*/, int command, long /*number*/, void* /*pointer*/) {
    return command == BIO_CTRL_FLUSH ? 1 : 0;
  }

  static unsigned findKey(SSL* ssl, const char* /*identity*/, unsigned char* into, unsigned capacity) {
    const auto& key = static_cast<Tls*>(BIO_get_data(SSL_get_rbio(ssl)))->key_;
    if (capacity < key.size()) return 0;
    std::ranges::copy(key, into);
    return static_cast<unsigned>(key.size());
  }

  static unsigned offerKey(SSL* ssl, const char* /*hint*/, char* identity, unsigned identityCapacity,
                           unsigned char* into, unsigned capacity) {
    if (identityCapacity <= kIdentity.size()) return 0;
    *std::ranges::copy(kIdentity, identity).out = '\0';
    return findKey(ssl, identity, into, capacity);
  }

  // This and the context are made once, and last as long as the process.
  static BIO_METHOD* createMethod() {
    BIO_METHOD* method = BIO_meth_new(BIO_get_new_index() | BIO_TYPE_SOURCE_SINK, "waterspout");
    check(method != nullptr);
    BIO_meth_set_read(method, read);
    BIO_meth_set_write(method, write);
    BIO_meth_set_ctrl(method, control);
    return method;
  }

  static SSL_CTX* createContext() {
    SSL_CTX* context = SSL_CTX_new(TLS_method());
    check(context != nullptr);
    check(SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION) == 1);
    check(SSL_CTX_set_ciphersuites(context, "TLS_AES_128_GCM_SHA256") == 1);
    check(SSL_CTX_set_num_tickets(context, 0) == 1);
    SSL_CTX_set_options(context, SSL_OP_NO_TICKET);
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_psk_client_callback(context, offerKey);
    SSL_CTX_set_psk_server_callback(context, findKey);
    return context;
  }
};

Tls::Tls(Role role, std::string_view secret, ByteQueue& arrived, ByteQueue& leaving, size_t recordsPerKey)
    : arrived_(arrived), leaving_(leaving), ssl_(nullptr, SSL_free), recordsPerKey_(recordsPerKey) {
  static SSL_CTX* const context = Callbacks::createContext();
  static const BIO_METHOD* const method = Callbacks::createMethod();

  // The label keeps this key apart from any other use of the same secret.
  const std::string labelled = "waterspout link key:" + std::string(secret);
  check(EVP_Digest(labelled.data(), labelled.size(), key_.data(), nullptr, EVP_sha256(), nullptr) == 1);

  ssl_.reset(SSL_new(context));
  check(ssl_ != nullptr);
  BIO* bio = BIO_new(method);
  check(bio != nullptr);
  BIO_set_data(bio, this);
  BIO_set_init(bio, 1);
  SSL_set_bio(ssl_.get(), bio, bio);
  if (role == Role::kListener) {
    SSL_set_accept_state(ssl_.get());
    return;
  }
  // A server may ignore the key and show a certificate instead. The trust store is empty, so none passes.
  SSL_set_verify(ssl_.get(), SSL_VERIFY_PEER, nullptr);
  SSL_set_connect_state(ssl_.get());
}

bool Tls::tryAuthenticate() {
  if (isAuthenticated_) return true;
  if (SSL_do_handshake(ssl_.get()) != 1) {
    throwUnlessStarved(kWrongSecret);
    return false;
  }
  // OpenSSL counts a handshake that used the key as a resumed session.
  if (SSL_session_reused(ssl_.get()) != 1) throw Refusal(kWrongSecret);
  isAuthenticated_ = true;
  return true;
}

bool Tls::tryDecrypt(ByteQueue& plaintext) {
  // Each read has room for a whole record and OpenSSL does not read ahead, so it holds back no plaintext.
  if (arrived_.isEmpty()) return false;
  size_t count = 0;
  if (SSL_read_ex(ssl_.get(), plaintext.reserve(kRecordBytes).data(), kRecordBytes, &count) != 1) {
    throwUnlessStarved("what the other side sent could not be decrypted");
    return false;
  }
  plaintext.commit(count);
  return true;
}

size_t Tls::encrypt(std::span<const Bytes> pieces) {
  size_t totalBytes = 0;
  const auto encryptJoined = [this] {
    encryptRecord(joined_.bytes());
    joined_.drop(joined_.bytes().size());
  };
  for (Bytes piece : pieces) {
    totalBytes += piece.size();
    while (!piece.empty()) {
      const Bytes part = takeUpTo(piece, kRecordBytes - joined_.bytes().size());
      if (part.size() == kRecordBytes) {
        encryptRecord(part);
      } else {
        joined_.append(part);
        if (joined_.bytes().size() == kRecordBytes) encryptJoined();
      }
    }
  }
  if (!joined_.isEmpty()) encryptJoined();
  return totalBytes;
}

void Tls::encryptRecord(Bytes plaintext) {
  size_t count = 0;
  // The new key is announced by the write that follows.
  const bool hasKey =
      ++sentRecords_ % recordsPerKey_ != 0 || SSL_key_update(ssl_.get(), SSL_KEY_UPDATE_NOT_REQUESTED) == 1;
  if (hasKey && SSL_write_ex(ssl_.get(), plaintext.data(), plaintext.size(), &count) == 1) return;
  ERR_clear_error();
  throw Refusal("a frame could not be encrypted");
}

// SSL_get_error would need the thread's error queue, which Node shares, to be cleared before every call.
void Tls::throwUnlessStarved(const char* reason) {
  if (std::exchange(isStarved_, false)) return;
  ERR_clear_error();
  throw Refusal(reason);
}

}  // namespace waterspout::transport
