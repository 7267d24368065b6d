#include "server/mail/queue.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "server/log.hpp"

namespace warpgauge::server {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kMostWaitingMails = 10'000;
constexpr std::chrono::milliseconds kShortestPause = 500ms;
constexpr std::chrono::seconds kFirstPause = 1s;
constexpr std::chrono::seconds kLongestPause = 60s;
constexpr std::chrono::seconds kStopGrace = 3s;

}  // namespace

MailQueue::MailQueue(std::unique_ptr<MailSender> sender)
    : sender_(std::move(sender)), worker_(std::async(std::launch::async, [this] { work(); })) {}

MailQueue::~MailQueue() {
  {
    const std::lock_guard lock{mutex_};
    stopping_ = true;
  }
  wake_.notify_one();
  worker_.wait_for(kStopGrace);
  sender_->abandoned = true;
}

void MailQueue::post(std::optional<Mail> mail) {
  {
    const std::lock_guard lock{mutex_};
    if (mail && posted_.size() < kMostWaitingMails) posted_.push_back(std::move(*mail));
    requested_ = true;
  }
  wake_.notify_one();
}

void MailQueue::work() {
  std::deque<Mail> mails;
  std::chrono::seconds pause = kFirstPause;
  std::unique_lock lock{mutex_};
  const auto is_called = [this] { return requested_ || stopping_; };
  for (bool last_round = false; !last_round; lock.lock()) {
    if (down_ || !mails.empty()) {
      // However many requests come, a mail server in trouble hears from us twice a second at most.
      wake_.wait_for(lock, kShortestPause, [this] { return stopping_; });
      wake_.wait_for(lock, pause, is_called);
      pause = std::min(2 * pause, kLongestPause);
    } else {
      pause = kFirstPause;
      wake_.wait(lock, is_called);
    }
    last_round = stopping_;
    requested_ = false;
    std::ranges::move(std::exchange(posted_, {}), std::back_inserter(mails));
    lock.unlock();
    if (!last_round) probe();
    if (!down_) deliver(mails);
  }
  if (!mails.empty()) log_warning(std::to_string(mails.size()) + " codes were never mailed");
}

void MailQueue::probe() {
  const std::optional<MailFault> fault = sender_->probe();
  if (down_.exchange(fault.has_value()) == fault.has_value()) return;
  if (fault) {
    log_error("mail is down: " + fault->cause + "; check --smtp and its credentials");
  } else {
    log_info("mail is up again");
  }
}

void MailQueue::deliver(std::deque<Mail>& mails) {
  std::erase_if(mails, [](const Mail& mail) { return mail.expires_at <= now(); });
  std::erase_if(mails, [this](const Mail& mail) {
    if (sender_->abandoned) return false;
    const std::optional<MailFault> fault = sender_->deliver(mail);
    if (fault) log_warning("a code was not mailed: " + fault->cause);
    return !fault || fault->permanent;
  });
}

}  // namespace warpgauge::server
