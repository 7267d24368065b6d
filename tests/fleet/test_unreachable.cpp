#include <doctest/doctest.h>
#include <unistd.h>

#include <fstream>

#include "harness/probe/unreachable.hpp"

using namespace warpgauge;
namespace fs = std::filesystem;

namespace {

const std::string kSilent(64, '\xff');
const std::string kAnswering = "\xde\x10\x30\x23" + std::string(60, '\x01');
const std::string kVirtualFunction = "\xff\xff\xff\xff" + std::string(60, '\x01');

/// A made-up /proc, /sys and /dev.
struct MadeUpRoot {
  fs::path root = fs::temp_directory_path() / ("warpgauge-test-root-" + std::to_string(::getpid()));

  ~MadeUpRoot() { fs::remove_all(root); }

  void write(const fs::path& file, const std::string& text) const {
    fs::create_directories((root / file).parent_path());
    std::ofstream{root / file} << text;
  }

  void add_gpu(int minor, const std::string& config, const std::string& uuid = "GPU-??") const {
    const std::string address = "0000:" + std::to_string(minor) + "b:00.0";
    write("proc/driver/nvidia/gpus/" + address + "/information",
          "Model: \t\t Made-up GPU\nGPU UUID: \t " + uuid + "\nBus Location: \t " + address +
              "\nDevice Minor: \t " + std::to_string(minor) + "\nGPU Excluded:\t No\n");
    write("sys/bus/pci/devices/" + address + "/config", config);
    write("dev/nvidia" + std::to_string(minor), "");
  }
};

}  // namespace

TEST_CASE_FIXTURE(MadeUpRoot, "a GPU whose PCI registers read as all ones has fallen off the bus") {
  add_gpu(0, kAnswering);
  add_gpu(1, kVirtualFunction);
  add_gpu(2, "");
  add_gpu(3, kSilent);
  add_gpu(4, kSilent, "GPU-4");
  const std::vector<UnreachableGpu> lost = gpus_off_the_bus(root);
  REQUIRE(lost.size() == 2);
  CHECK(lost[0].lost);
  CHECK(lost[0].pci_address == "00000000:3B:00.0");
  CHECK_FALSE(lost[0].uuid.has_value());
  CHECK(lost[1].uuid == "GPU-4");
}

TEST_CASE_FIXTURE(MadeUpRoot,
                  "another tenant's lost GPU is not ours, and a hidden bus shows none") {
  CHECK(gpus_off_the_bus(root).empty());
  add_gpu(0, kAnswering);
  add_gpu(1, kSilent);
  fs::remove(root / "dev/nvidia1");
  write("dev/nvidiactl", "");
  CHECK(gpus_off_the_bus(root).empty());
  CHECK(combined({}, count_with_nvml(FAKE_NVML), root).unreachable.empty());
  write("dev/nvidia1", "");
  fs::remove_all(root / "sys");
  CHECK(gpus_off_the_bus(root).empty());
}

TEST_CASE("only NVML's word that a GPU is lost counts as that, and a hidden GPU is left out") {
  const DriverCount count = count_with_nvml(FAKE_NVML);
  CHECK(count.reachable_uuids == std::vector<std::string>{"GPU-0"});
  REQUIRE(count.unreachable.size() == 3);
  CHECK(count.unreachable[0].lost);
  CHECK_FALSE(count.unreachable[1].lost);
  CHECK(count.unreachable[2].lost);
  CHECK(count.unreachable[2].uuid == "GPU-4");
  CHECK(count_with_nvml("no-such-library.so").unreachable.empty());
}

TEST_CASE_FIXTURE(MadeUpRoot, "a GPU that both the bus and NVML show as broken is listed once") {
  for (const int minor : {0, 1, 3, 4}) add_gpu(minor, kAnswering);
  add_gpu(2, kSilent);
  const DriverCount count = combined(gpus_off_the_bus(root), count_with_nvml(FAKE_NVML), root);
  REQUIRE(count.unreachable.size() == 3);
  CHECK(count.unreachable[0].pci_address == "00000000:2B:00.0");
}
