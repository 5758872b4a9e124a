#include <gtest/gtest.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509.h>

#include <algorithm>
#include <memory>

#include "test_link.h"

namespace waterspout::transport {
namespace {

template <typename Object>
std::unique_ptr<Object, void (*)(Object*)> own(Object* object, void (*release)(Object*)) {
  return {object, release};
}

// A TLS 1.3 server that knows no secret, and shows a self-signed certificate instead.
class Impostor {
 public:
  Impostor() {
    const auto key = own(EVP_EC_gen("P-256"), EVP_PKEY_free);
    const auto certificate = own(X509_new(), X509_free);
    X509_gmtime_adj(X509_getm_notBefore(certificate.get()), 0);
    X509_gmtime_adj(X509_getm_notAfter(certificate.get()), 3600);
    X509_set_pubkey(certificate.get(), key.get());
    X509_sign(certificate.get(), key.get(), EVP_sha256());
    SSL_use_certificate(ssl_.get(), certificate.get());
    SSL_use_PrivateKey(ssl_.get(), key.get());
    SSL_set_bio(ssl_.get(), BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
    SSL_set_accept_state(ssl_.get());
  }

  Buffer answer(Bytes flight) {
    BIO_write(SSL_get_rbio(ssl_.get()), flight.data(), static_cast<int>(flight.size()));
    SSL_do_handshake(ssl_.get());
    Buffer bytes(BIO_ctrl_pending(SSL_get_wbio(ssl_.get())));
    BIO_read(SSL_get_wbio(ssl_.get()), bytes.data(), static_cast<int>(bytes.size()));
    return bytes;
  }

  [[nodiscard]] bool hasSentItsCertificate() const { return SSL_get_state(ssl_.get()) == TLS_ST_EARLY_DATA; }

 private:
  std::unique_ptr<SSL, void (*)(SSL*)> ssl_ =
      own(SSL_new(own(SSL_CTX_new(TLS_method()), SSL_CTX_free).get()), SSL_free);
};

TEST(Tls, RefusesAServerThatShowsACertificate) {
  Side dialler(Role::kDialler, {.secret = "secret"});
  Impostor impostor;
  const Buffer flight = dialler.output();
  const Buffer answer = impostor.answer(Bytes(flight).subspan(sizeof(Preamble)));
  ASSERT_TRUE(impostor.hasSentItsCertificate());
  dialler.input(bytesOf(Preamble{.hasSecret = 1}));
  EXPECT_THROW(dialler.input(answer), Refusal);
  EXPECT_FALSE(dialler.connection.isEstablished());
}

TEST(Tls, TellsBothSidesOfAWrongSecret) {
  Side dialler(Role::kDialler, {.secret = "secret"});
  Side listener(Role::kListener, {.secret = "another"});
  EXPECT_THROW(listener.input(dialler.output()), Refusal);
  EXPECT_THROW(dialler.input(listener.connection.farewell()), Refusal);
  // Node shares each thread's queue of errors.
  EXPECT_EQ(ERR_peek_error(), 0U);
}

TEST(Tls, RefusesAReplayedConversation) {
  Side dialler(Role::kDialler, {.secret = "secret"});
  Side listener(Role::kListener, {.secret = "secret"});
  const Buffer first = dialler.output();
  listener.input(first);
  dialler.input(listener.output());

  Side second(Role::kListener, {.secret = "secret"});
  second.input(first);
  EXPECT_THROW(second.input(dialler.output()), Refusal);
  EXPECT_FALSE(second.connection.inbox().hasHello());
}

TEST(Tls, HidesFramesAndNoticesAChange) {
  Side dialler(Role::kDialler, {.secret = "secret"});
  Side listener(Role::kListener, {.secret = "secret"});
  converse(dialler, listener);
  const Frame frame = makeFrame(1, 32);
  ASSERT_TRUE(dialler.lanes[kData].trySend(frame));
  Buffer bytes = dialler.output();
  EXPECT_EQ(std::search(bytes.begin(), bytes.end(), frame.bytes.begin(), frame.bytes.end()), bytes.end());
  bytes[bytes.size() / 2] ^= std::byte{1};
  EXPECT_THROW(listener.input(bytes), Refusal);
  listener.poll();
  EXPECT_TRUE(listener.lanes[kData].received.empty());
}

TEST(Tls, ChangesItsKeyBeforeItWearsOut) {
  constexpr size_t kRecordsPerKey = 3;
  ByteQueue there;
  ByteQueue back;
  Tls dialler(Role::kDialler, "secret", back, there, kRecordsPerKey);
  Tls listener(Role::kListener, "secret", there, back, kRecordsPerKey);
  while (!dialler.tryAuthenticate()) static_cast<void>(listener.tryAuthenticate());
  ASSERT_TRUE(listener.tryAuthenticate());

  // A KeyUpdate message makes the ciphertext longer.
  const auto exchange = [](Tls& sender, Tls& receiver, const ByteQueue& wire, size_t record) {
    const Bytes sent = bytesOf(record);
    sender.encrypt({&sent, 1});
    const size_t wireBytes = wire.bytes().size();
    ByteQueue plaintext;
    EXPECT_TRUE(receiver.tryDecrypt(plaintext) && std::ranges::equal(plaintext.bytes(), sent));
    return wireBytes;
  };
  const size_t usualBytes = exchange(dialler, listener, there, 1);
  exchange(listener, dialler, back, 1);
  for (size_t record = 2; record <= 3 * kRecordsPerKey; ++record) {
    EXPECT_EQ(exchange(dialler, listener, there, record) > usualBytes, record % kRecordsPerKey == 0);
    EXPECT_EQ(exchange(listener, dialler, back, record) > usualBytes, record % kRecordsPerKey == 0);
  }
}

}  // namespace
}  // namespace waterspout::transport
