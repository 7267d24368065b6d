// Any results are either refused, or read back the same once written.
#include <cstdint>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "hardware/limits.hpp"
#include "schema/results_io.hpp"
#include "validator/rules.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace warpgauge;
  Json document;
  Results results;
  try {
    document = parse_results_document({reinterpret_cast<const char*>(data), size}, "input");
    results = results_from(document, "input");
  } catch (const FormatError&) {
    return 0;
  }
  const Json written = to_json(results);
  if (to_json(results_from(written, "written")) != written) std::abort();
  Findings findings;
  validate_same_results(written, document, findings);
  validate_credit(results.credit, findings);
  validate_fingerprint(machine_of(results), findings);
  for (const Finding& finding : findings) describe(finding);
  return 0;
}
