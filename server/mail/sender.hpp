// The two ways in which mail leaves the server.
#pragma once

#include <atomic>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "server/clock.hpp"
#include "server/mail/address.hpp"

namespace warpgauge::server {

struct Letter {
  Address to;
  std::string message;  ///< With its headers.
  UnixTime expires_at = 0;
};

Letter code_letter(const Address& from, const Address& to, const std::string& code,
                   UnixTime expires_at);

struct MailFault {
  std::string cause;  ///< Never with an address in it.
  bool permanent = false;
};

class Carrier {
 public:
  virtual ~Carrier() = default;

  virtual std::optional<MailFault> deliver(const Letter& letter) = 0;
  /// Tries all that a delivery needs, short of sending anything.
  virtual std::optional<MailFault> probe() = 0;

  /// Once set, from any thread, a delivery or probe gives up soon.
  std::atomic<bool> abandoned = false;
};

struct SmtpAccount {
  std::string url;
  std::string user;
  std::string password;
};

/// Requires TLS, unless the mail server is on loopback and takes no password. Throws UsageError.
std::unique_ptr<Carrier> smtp_carrier(const SmtpAccount& account, const Address& from);

/// Writes each letter to a file in `folder`.
std::unique_ptr<Carrier> outbox_carrier(const std::filesystem::path& folder);

}  // namespace warpgauge::server
