// What client and server agree on. server/openapi.yaml describes the API in full.
#pragma once

#include <chrono>
#include <cstddef>
#include <string>
#include <string_view>

#include "schema/fingerprint.hpp"

namespace warpgauge::submit {

inline constexpr std::string_view kHealthRoute = "/v1/health";
inline constexpr std::string_view kCodesRoute = "/v1/codes";
inline constexpr std::string_view kTokensRoute = "/v1/tokens";
inline constexpr std::string_view kSubmissionsRoute = "/v1/submissions";
inline constexpr std::string_view kStatusRoute = "/v1/status";
inline constexpr std::string_view kWithdrawalsRoute = "/v1/withdrawals";

inline constexpr std::size_t kCodeDigits = 6;
inline constexpr int kCodeTries = 5;
inline constexpr std::chrono::minutes kCodeLifetime{15};

/// The most runs of one machine that one code covers.
inline constexpr int kMostRunsPerCode = 16;

/// Of a receipt, and of the token that a code is exchanged for.
inline constexpr std::size_t kSecretHexDigits = 32;

/// Three times a full run, which leaves room for one that an editor has indented.
inline constexpr std::size_t kLargestUploadBytes = 4'000'000;

/// The same text for the runs of all GPUs of one machine. A run names no machine, so machines that
/// are built and installed alike count as one.
inline std::string machine_of_run(const Host& host) {
  return host.cpu + '\n' + host.architecture + '\n' + host.os + '\n' + host.kernel;
}

}  // namespace warpgauge::submit
