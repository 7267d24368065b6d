#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <future>
#include <memory>
#include <mutex>

#include "server/mail/sender.hpp"

namespace warpgauge::server {

/// Sends mails from a thread of its own, and tries each again until it expires. It keeps them in
/// memory only, since they hold addresses.
class MailQueue {
 public:
  explicit MailQueue(std::unique_ptr<MailSender> sender);
  MailQueue(const MailQueue&) = delete;
  MailQueue& operator=(const MailQueue&) = delete;
  /// Gives what is waiting a few seconds to leave.
  ~MailQueue();

  /// Has the sender probed, and the mail sent if there is one.
  void post(std::optional<Mail> mail);

  /// Decided by the probes alone. These follow a stranger's request as they follow a member's, so
  /// an outage does not tell the two apart.
  [[nodiscard]] bool is_down() const { return down_; }

 private:
  void work();
  void probe();
  /// Leaves those that are worth another try.
  void deliver(std::deque<Mail>& mails);

  std::unique_ptr<MailSender> sender_;
  std::atomic<bool> down_ = false;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<Mail> posted_;
  bool requested_ = true;  ///< From the start, so that a wrong setting shows in the log at once.
  bool stopping_ = false;
  std::future<void> worker_;
};

}  // namespace warpgauge::server
