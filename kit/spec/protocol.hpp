// How the harness and the programs that it starts talk to each other.
//
//   warpgauge-SUITE [--device N] [OPTIONS]   prints log records; without --device, its CPU variants
//   warpgauge-probe                          prints a line of JSON for each GPU
//   warpgauge-probe --watch N                prints the GPU's conditions for each line that it
//   reads
//
// A program that does not exit with 0 gives its reason as its last line on stderr.
#pragma once

#include <string_view>

namespace warpgauge {

inline constexpr std::string_view kProgramPrefix = "warpgauge-";

/// The exit code that means "this machine cannot run me", as opposed to a failure.
inline constexpr int kExitUnsupported = 77;

}  // namespace warpgauge
