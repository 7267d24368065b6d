#include "harness/interrupt.hpp"

#include <atomic>
#include <csignal>
#include <initializer_list>

namespace warpgauge {
namespace {

std::atomic<bool> stop_requested = false;

void handle_with(void (*handler)(int)) {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // Under nohup, a hang-up is meant to be ignored.
    if (std::signal(signal, handler) == SIG_IGN && signal == SIGHUP) std::signal(signal, SIG_IGN);
  }
}

}  // namespace

InterruptGuard::InterruptGuard() {
  handle_with([](int) { stop_requested = true; });
}

InterruptGuard::~InterruptGuard() {
  handle_with(SIG_DFL);
}

bool interrupted() {
  return stop_requested;
}

}  // namespace warpgauge
