#include "kit/program/program.hpp"

#include <iostream>

#include "kit/program/failures.hpp"
#include "kit/spec/protocol.hpp"
#include "support/text.hpp"

namespace warpgauge {

int run_program(const std::function<void()>& body) {
  const auto end_with = [](const std::exception& error, int exit_code) {
    std::cerr << error.what() << '\n';
    return exit_code;
  };
  try {
    body();
    return EXIT_SUCCESS;
  } catch (const Unsupported& error) {
    return end_with(error, kExitUnsupported);
  } catch (const WrongAnswer& error) {
    return end_with(error, kExitWrongAnswer);
  } catch (const HardwareError& error) {
    return end_with(error, kExitHardwareError);
  } catch (const std::exception& error) {
    return end_with(error, EXIT_FAILURE);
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
