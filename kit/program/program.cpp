#include "kit/program/program.hpp"

#include <iostream>

#include "kit/program/session.hpp"
#include "kit/spec/protocol.hpp"
#include "support/text.hpp"

namespace warpgauge {

int run_program(const std::function<void()>& body) {
  try {
    body();
    return EXIT_SUCCESS;
  } catch (const Unsupported& error) {
    std::cerr << error.what() << '\n';
    return kExitUnsupported;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return EXIT_FAILURE;
  }
}

std::optional<int> take_device_flag(std::vector<std::string>& words, std::string_view flag) {
  if (words.empty() || words.front() != flag) return std::nullopt;
  const std::optional<std::int64_t> index =
      words.size() > 1 ? parse_integer(words[1]) : std::nullopt;
  if (!index) throw UsageError{std::string{flag} + " needs the number of a GPU"};
  words.erase(words.begin(), words.begin() + 2);
  return static_cast<int>(*index);
}

}  // namespace warpgauge
