#include "server/mail/sender.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "server/storage/secrets.hpp"
#include "submit/protocol.hpp"
#include "submit/transfer.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

namespace warpgauge::server {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::seconds kSmtpLimit{30};

class SmtpSender final : public MailSender {
 public:
  SmtpSender(submit::Url url, SmtpAccount account, Address from)
      : url_(std::move(url)), account_(std::move(account)), from_(std::move(from)) {}

  std::optional<MailFault> deliver(const Mail& mail) override {
    std::string_view unsent = mail.message;
    submit::Transfer transfer{url_, kSmtpLimit};
    transfer.set(CURLOPT_MAIL_FROM, from_.text().c_str());
    transfer.set_list(CURLOPT_MAIL_RCPT, {mail.to.text()});
    transfer.set(CURLOPT_UPLOAD, 1L);
    transfer.set(CURLOPT_READFUNCTION, read_message);
    transfer.set(CURLOPT_READDATA, &unsent);
    return perform(transfer);
  }

  std::optional<MailFault> probe() override {
    submit::Transfer transfer{url_, kSmtpLimit};
    transfer.set(CURLOPT_CUSTOMREQUEST, "NOOP");
    return perform(transfer);
  }

 private:
  static std::size_t read_message(char* buffer, std::size_t, std::size_t room, void* source) {
    std::string_view& unsent = *static_cast<std::string_view*>(source);
    const std::size_t taken = unsent.copy(buffer, room);
    unsent.remove_prefix(taken);
    return taken;
  }

  static int is_abandoned(void* self, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
    return static_cast<SmtpSender*>(self)->abandoned ? 1 : 0;
  }

  std::optional<MailFault> perform(submit::Transfer& transfer) {
    if (!url_.loopback || !account_.user.empty()) {
      transfer.set(CURLOPT_USE_SSL, static_cast<long>(CURLUSESSL_ALL));
    }
    if (!account_.user.empty()) {
      transfer.set(CURLOPT_USERNAME, account_.user.c_str());
      transfer.set(CURLOPT_PASSWORD, account_.password.c_str());
    }
    transfer.set(CURLOPT_NOPROGRESS, 0L);
    transfer.set(CURLOPT_XFERINFOFUNCTION, is_abandoned);
    transfer.set(CURLOPT_XFERINFODATA, this);
    const CURLcode outcome = transfer.perform();
    if (outcome == CURLE_OK) return std::nullopt;
    // The mail server's own words are left out: they tend to quote the recipient.
    const long reply = transfer.response_code();
    std::string cause = curl_easy_strerror(outcome);
    if (reply >= 400) cause += fmt::format(" (SMTP {})", reply);
    return MailFault{cause, reply >= 500 && outcome == CURLE_SEND_ERROR};
  }

  submit::Url url_;
  SmtpAccount account_;
  Address from_;
};

class OutboxSender final : public MailSender {
 public:
  explicit OutboxSender(fs::path folder) : folder_(std::move(folder)) {
    fs::create_directories(folder_);
    fs::permissions(folder_, fs::perms::owner_all);
  }

  std::optional<MailFault> deliver(const Mail& mail) override {
    // Named so that the newest sorts last.
    const std::chrono::nanoseconds stamp = std::chrono::system_clock::now().time_since_epoch();
    std::string text = mail.message;
    std::erase(text, '\r');
    try {
      fs::create_directories(folder_);
      write_file_atomically(folder_ / fmt::format("{}.eml", stamp.count()), text);
      return std::nullopt;
    } catch (const std::exception& error) {
      return MailFault{error.what()};
    }
  }

  std::optional<MailFault> probe() override { return std::nullopt; }

 private:
  fs::path folder_;
};

}  // namespace

Mail code_mail(const Address& from, const Address& to, const std::string& code,
               UnixTime expires_at) {
  return {
      to,
      fmt::format(
          "From: warpgauge <{}>\r\n"
          "To: {}\r\n"
          "Subject: Your warpgauge code\r\n"
          "Date: {}\r\n"
          "Message-ID: <{}@{}>\r\n"
          "Auto-Submitted: auto-generated\r\n"
          "\r\n"
          "Your code is {}\r\n"
          "\r\n"
          "Type it where `warpgauge submit` asks for it. It works once, within {} minutes.\r\n"
          "If you did not ask for a code, there is nothing to do.\r\n",
          from.text(), to.text(), time_text(now(), "%a, %d %b %Y %T +0000"),
          random_hex(submit::kSecretHexDigits), from.domain(), code, submit::kCodeLifetime.count()),
      expires_at};
}

std::unique_ptr<MailSender> smtp_sender(const SmtpAccount& account, const Address& from) {
  std::optional<submit::Url> url = submit::parse_url(account.url);
  if (!url || (url->scheme != "smtp" && url->scheme != "smtps")) {
    throw UsageError{"--smtp takes an address such as smtps://mail.example.org or smtp://HOST:587"};
  }
  if (url->has_credentials) {
    throw UsageError{
        "anyone on this machine can read --smtp; give the credentials in WARPGAUGE_SMTP_USER and "
        "WARPGAUGE_SMTP_PASSWORD"};
  }
  return std::make_unique<SmtpSender>(std::move(*url), account, from);
}

std::unique_ptr<MailSender> outbox_sender(const fs::path& folder) {
  return std::make_unique<OutboxSender>(folder);
}

}  // namespace warpgauge::server
