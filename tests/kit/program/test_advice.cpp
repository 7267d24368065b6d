#include <doctest/doctest.h>

#include "kit/program/cuda_advice.hpp"
#include "kit/program/failures.hpp"
#include "kit/program/memory_room.hpp"
#include "kit/spec/workload.hpp"

using namespace warpgauge;

namespace {

bool says(const std::string& advice, std::string_view words) {
  return advice.find(words) != std::string::npos;
}

}  // namespace

TEST_CASE("a binary that does not suit the GPU or driver names both versions and the remedy") {
  for (const int error : {35, 209, 222}) {
    const std::string advice = setup_advice(error, {13000, 12040, "sm_90"}).value();
    for (const char* part : {"CUDA 13.0 for sm_90", "CUDA 12.4", "scripts/run"}) {
      CHECK(advice.find(part) != std::string::npos);
    }
  }
  CHECK(setup_advice(35, {13000, 0, "sm_90"}) == "no NVIDIA driver is loaded");
  CHECK_FALSE(setup_advice(700, {13000, 13000, "sm_90"}));  // An illegal address is our fault.
}

TEST_CASE("errors 802, 803 and 804 each get their own remedy") {
  const CudaSetup setup{13000, 13000, "sm_90"};
  CHECK(says(setup_advice(802, setup).value(), "fabric manager"));
  CHECK(says(setup_advice(803, setup).value(), "reboot"));
  CHECK(says(setup_advice(804, setup).value(), "forward compatibility"));
}

TEST_CASE("a refusal to pin memory blames the host, and names WSL's limit only under WSL") {
  const std::string under_wsl = pinned_memory_advice(256 * kMiB, true);
  const std::string elsewhere = pinned_memory_advice(256 * kMiB, false);
  CHECK(says(under_wsl, "the host refused to pin 256 MiB"));
  CHECK(says(under_wsl, "500 MB"));
  CHECK(says(elsewhere, "free some host memory"));
  CHECK_FALSE(says(elsewhere, "WSL"));
}

TEST_CASE("a small virtual GPU that reports the whole card's L2 is told so") {
  const auto require_two_buffers = [](const Device& device) {
    require_room_past_l2(device, 2 * uncached_bytes(device, 4 * kGiB));
  };
  // Shares of an L40, and a GTX 1650.
  CHECK_THROWS_WITH_AS(require_two_buffers({.l2_bytes = 96 * kMiB, .memory_bytes = 4 * kGiB}),
                       "it needs 4096 MiB, to stay clear of an L2 of 96 MiB, and this GPU has only "
                       "4096 MiB in all. A small virtual GPU reports the whole card's L2; measure "
                       "on a larger share of the card",
                       Unsupported);
  CHECK_NOTHROW(require_two_buffers({.l2_bytes = 96 * kMiB, .memory_bytes = 6 * kGiB}));
  CHECK_NOTHROW(require_two_buffers({.l2_bytes = kMiB, .memory_bytes = 3900 * kMiB}));
}
