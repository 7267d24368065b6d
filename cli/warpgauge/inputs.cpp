#include "cli/warpgauge/inputs.hpp"

#include <iostream>

#include "support/files.hpp"
#include "validator/validate.hpp"

namespace warpgauge::cli {

namespace fs = std::filesystem;

Results read_valid_run(const fs::path& results_path) {
  Validation validation = validate_file(results_path);
  if (!validation.valid()) {
    throw Error{results_path.string() + " is not a valid run\n" +
                findings_text({.errors = validation.errors})};
  }
  std::cerr << findings_text(validation);
  return std::move(validation.results).value();
}

void print_warnings(const Findings& warnings) {
  std::cerr << findings_text({.warnings = warnings});
}

fs::path results_directory(const std::optional<std::string>& given) {
  // The build tree has a link to the checkout's results/ in the same place.
  const fs::path folder =
      given ? fs::path{*given} : program_directory() / "../share/warpgauge/results";
  if (!is_folder(folder)) {
    throw Error{"there is no folder " + folder.lexically_normal().string() +
                "; name a folder of published runs with --results"};
  }
  return given ? folder : fs::canonical(folder);
}

}  // namespace warpgauge::cli
