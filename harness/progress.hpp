#pragma once

#include <cstddef>
#include <string>

#include "schema/log.hpp"

namespace warpgauge {

/// Shows one suite's progress on stderr: a line for its outcome, and on a terminal a line that
/// keeps changing until then.
class Progress {
 public:
  /// `prefix` names the GPU if several are measured at once.
  Progress(const std::string& prefix, const std::string& suite, std::size_t position,
           std::size_t suite_count);

  /// Whether the next two show anything.
  [[nodiscard]] bool is_live() const { return on_terminal_; }
  void show_bar(std::size_t records_done, std::size_t records_planned) const;
  /// For a long load: the time left, the suite's own words, and the GPU's newest reading.
  void show_load(std::int64_t seconds_left, const std::string& status, const Conditions& now) const;

  void finish(const Block& block) const;
  void abandon() const;

 private:
  void print(const std::string& text) const;

  std::string label_;
  bool on_terminal_;
};

}  // namespace warpgauge
