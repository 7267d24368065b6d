#include "server/storage/secrets.hpp"

#include <openssl/hmac.h>
#include <openssl/rand.h>
#include <openssl/sha.h>

#include "support/digest.hpp"
#include "support/error.hpp"

namespace warpgauge::server {
namespace {

unsigned char* bytes_of(std::string& text) {
  return reinterpret_cast<unsigned char*>(text.data());
}

}  // namespace

std::string random_hex(std::size_t digits) {
  std::string bytes((digits + 1) / 2, '\0');
  if (RAND_bytes(bytes_of(bytes), static_cast<int>(bytes.size())) != 1) {
    throw Error{"the system's random generator failed"};
  }
  return to_hex(bytes).substr(0, digits);
}

std::string random_digits(std::size_t digits) {
  std::string decimal;
  // Dropping the letters leaves the ten digits equally likely; taking a value modulo 10 would not.
  while (decimal.size() < digits) {
    decimal += random_hex(digits);
    std::erase_if(decimal, [](char digit) { return digit > '9'; });
  }
  return decimal.substr(0, digits);
}

std::string hmac_hex(std::string_view key, std::string_view message) {
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  if (HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()),
           reinterpret_cast<const unsigned char*>(message.data()), message.size(), bytes_of(digest),
           nullptr) == nullptr) {
    throw Error{"OpenSSL could not compute an HMAC"};
  }
  return to_hex(digest);
}

}  // namespace warpgauge::server
