#include "server/mail/queue.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "server/log.hpp"

namespace warpgauge::server {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kMostLetters = 10'000;
constexpr std::chrono::milliseconds kShortestPause = 500ms;
constexpr std::chrono::seconds kFirstPause = 1s;
constexpr std::chrono::seconds kLongestPause = 60s;
constexpr std::chrono::seconds kStopGrace = 3s;

}  // namespace

MailQueue::MailQueue(std::unique_ptr<Carrier> carrier)
    : carrier_(std::move(carrier)), worker_(std::async(std::launch::async, [this] { work(); })) {}

MailQueue::~MailQueue() {
  {
    const std::lock_guard turn{mutex_};
    stopping_ = true;
  }
  wake_.notify_one();
  worker_.wait_for(kStopGrace);
  carrier_->abandoned = true;
}

void MailQueue::post(std::optional<Letter> letter) {
  {
    const std::lock_guard turn{mutex_};
    if (letter && posted_.size() < kMostLetters) posted_.push_back(std::move(*letter));
    requested_ = true;
  }
  wake_.notify_one();
}

void MailQueue::work() {
  std::deque<Letter> letters;
  std::chrono::seconds pause = kFirstPause;
  std::unique_lock turn{mutex_};
  const auto is_called = [this] { return requested_ || stopping_; };
  for (bool last_round = false; !last_round; turn.lock()) {
    if (down_ || !letters.empty()) {
      // However many requests come, a mail server in trouble hears from us twice a second at most.
      wake_.wait_for(turn, kShortestPause, [this] { return stopping_; });
      wake_.wait_for(turn, pause, is_called);
      pause = std::min(2 * pause, kLongestPause);
    } else {
      pause = kFirstPause;
      wake_.wait(turn, is_called);
    }
    last_round = stopping_;
    requested_ = false;
    std::ranges::move(std::exchange(posted_, {}), std::back_inserter(letters));
    turn.unlock();
    if (!last_round) probe();
    if (!down_) deliver(letters);
  }
  if (!letters.empty()) log_warning(std::to_string(letters.size()) + " codes were never mailed");
}

void MailQueue::probe() {
  const std::optional<MailFault> fault = carrier_->probe();
  if (down_.exchange(fault.has_value()) == fault.has_value()) return;
  if (fault) {
    log_error("mail is down: " + fault->cause + "; check --smtp and its credentials");
  } else {
    log_info("mail is up again");
  }
}

void MailQueue::deliver(std::deque<Letter>& letters) {
  std::erase_if(letters, [](const Letter& letter) { return letter.expires_at <= now(); });
  std::erase_if(letters, [this](const Letter& letter) {
    if (carrier_->abandoned) return false;
    const std::optional<MailFault> fault = carrier_->deliver(letter);
    if (fault) log_warning("a code was not mailed: " + fault->cause);
    return !fault || fault->permanent;
  });
}

}  // namespace warpgauge::server
