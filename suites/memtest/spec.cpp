#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "hardware/architectures.hpp"
#include "kit/spec/derivations.hpp"
#include "kit/spec/titles.hpp"
#include "suites/memtest/patterns.hpp"

namespace warpgauge::memtest_suite {
namespace {

/// Below this many times the size of L2, the cache serves enough of a read to speed it up.
constexpr std::int64_t kUncachedL2Sizes = 16;

/// At most 128 regions, each large enough to be timed.
std::int64_t region_bytes(const Device& device) {
  const std::int64_t least =
      std::max({128 * kMiB, device.memory_bytes / 128, kUncachedL2Sizes / 2 * device.l2_bytes});
  return static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(least)));
}

/// How much is tested depends on what is free, so the program logs that as seen.
Workload workload(const std::optional<Device>& device, const Options&) {
  const Params work{{"region_bytes", region_bytes(device.value())}};
  return {{"write_and_read", {}, work, kPatternCount},
          {"wrong_words", {}, work, kPatternCount, Timer::none},
          {"region_read_ns", {}, work, kMostSamples, Timer::none, /*least_count=*/3}};
}

double tested_bytes(const Evidence& evidence) {
  return param(evidence.one("write_and_read").seen, "tested_bytes");
}

double sum_of(const Samples& samples) {
  return std::accumulate(samples.begin(), samples.end(), 0.0, [](double sum, std::int64_t sample) {
    return sum + static_cast<double>(sample);
  });
}

Metric tested_percent(const Evidence& evidence) {
  const double bytes = tested_bytes(evidence);
  if (!evidence.gpu) throw NoValue{"there is no GPU"};
  return {.value = 100 * bytes / static_cast<double>(evidence.gpu->memory_bytes)};
}

Metric wrong_words(const Evidence& evidence) {
  return {.value = sum_of(evidence.one("wrong_words").samples)};
}

Metric bandwidth(const Evidence& evidence) {
  const double bytes = tested_bytes(evidence);
  if (evidence.gpu && bytes < kUncachedL2Sizes * static_cast<double>(evidence.gpu->l2_bytes))
    throw NoValue{"so little memory was free that the cache served much of the test"};
  return single("write_and_read",
                [=](const Series&, double ns) { return 2 * bytes / ns; })(evidence);
}

Metric slowest_region(const Evidence& evidence) {
  const Series& regions = evidence.one("region_read_ns");
  return {.value = static_cast<double>(std::ranges::max(regions.samples)) / median_of(regions)};
}

/// The count and the records are two accounts of the same words, so neither can be removed alone.
void check_faults(const Evidence& evidence, Findings& findings) {
  const Samples& counts = evidence.one("wrong_words").samples;
  Samples records(counts.size());
  for (const Fault& fault : evidence.block.faults) {
    bool is_possible = param(fault.at, "offset_bytes") < tested_bytes(evidence);
    if (fault.name == "wrong_word") {
      const auto pattern = static_cast<std::size_t>(param(fault.seen, "pattern"));
      is_possible = is_possible && param(fault.seen, "flipped_bits") != 0 &&
                    pattern < counts.size() && ++records[pattern] <= counts[pattern];
    }
    if (is_possible) continue;
    findings.push_back({Code::inconsistent, "wrong_words",
                        "records of words that were tested and counted as wrong",
                        fault_text(fault)});
    return;
  }
  if ((sum_of(counts) > 0) != !evidence.block.faults.empty()) {
    findings.push_back({Code::inconsistent, "wrong_words", "a count and fault records that agree",
                        fmt::format("{} wrong words and {} records", sum_of(counts),
                                    evidence.block.faults.size())});
  }
}

void check_regions(const Evidence& evidence, Findings& findings) {
  constexpr double kSlowestUsualRegion = 1.25;
  const Series& regions = evidence.one("region_read_ns");
  const double bytes =
      param(regions.work, "region_bytes") * static_cast<double>(regions.samples.size());
  const auto longest_pattern_ns =
      static_cast<double>(std::ranges::max(evidence.one("write_and_read").samples));
  if (bytes > tested_bytes(evidence) || sum_of(regions.samples) > longest_pattern_ns) {
    findings.push_back({Code::inconsistent, "region_read_ns",
                        "regions that fit into the tested memory and into a pattern's time",
                        fmt::format("{} bytes, read in {} ns", bytes, sum_of(regions.samples))});
  } else if (const double ratio = slowest_region(evidence).value; ratio > kSlowestUsualRegion) {
    const auto slowest = std::ranges::max_element(regions.samples) - regions.samples.begin();
    findings.push_back(
        {Code::suite_caveat, "slowest_region", "all regions to be equally fast",
         fmt::format("that the one at offset {:#x} takes {:.2f} times as long as the median",
                     slowest * regions.work.at("region_bytes"), ratio)});
  }
}

Findings cross_check(const Evidence& evidence, const Machine& machine) {
  // A small card with a desktop on it still reaches 70%.
  constexpr double kLeastUsualPercent = 60;
  Findings findings;
  check_faults(evidence, findings);
  if (evidence.has("region_read_ns")) check_regions(evidence, findings);
  const double percent = tested_percent(evidence).value;
  if (percent < kLeastUsualPercent && !shares_host_memory(machine.gpu.value())) {
    findings.push_back({Code::suite_caveat, "tested_percent", "nearly all memory to be tested",
                        fmt::format("{:.1f}% of it, as the rest was not free", percent)});
  }
  return findings;
}

std::vector<MetricSpec> metrics() {
  return {{.key = "tested_percent",
           .summary = "The share of the GPU's memory that was tested",
           .unit = "%",
           .better = Better::neither,
           .family = "Memory tested",
           .aspect = Aspect::memory_tested,
           .verdict_title = "Memory tested",
           .bound = at_most(100, 100, "all of the memory"),
           .derive = tested_percent},
          {.key = "wrong_words",
           .summary = "32-bit words that were read back wrong, over all patterns",
           .unit = "words",
           .better = Better::lower,
           .family = "Memory errors",
           .bound = unbounded("it is a count, which is checked against the fault records"),
           .derive = wrong_words},
          {.key = "bandwidth",
           .summary = "Writing and then checking all tested memory",
           .unit = "GB/s",
           .family = "Speed of the memory test",
           .bound = share_of(&Limits::memory_gbs, 1, "the memory bus"),
           .derive = bandwidth},
          {.key = "slowest_region",
           .summary = "The time to read the slowest region over the median region's",
           .unit = "x",
           .better = Better::lower,
           .family = "Region against region",
           .bound = unbounded("it is a ratio of times that are checked as a sum"),
           .derive = slowest_region}};
}

std::map<std::string, std::string> titles() {
  return {{"tested_percent", "Share of memory tested"},
          {"wrong_words", "Memory errors"},
          {"bandwidth", "Speed of the memory test"},
          {"slowest_region", "Slowest region of memory"}};
}

}  // namespace

std::vector<SuiteSpec> revisions() {
  return {
      {.name = "memtest",
       .group = "health",
       .summary = "Writing and reading back all free memory",
       .lesson =
           "A benchmark touches a few gigabytes, and a card can be fast there while it flips bits "
           "elsewhere. This test writes all the memory that it can get before it reads any back. "
           "So it finds cells that do not hold their value, and also memory that is not really "
           "there, where two addresses lead to the same cell.",
       .notes = {"ECC corrects single flipped bits before this test can see them. They show in "
                 "the count of corrected errors instead."},
       .in_check = true,
       // An H200 that moves memory at its full rate touches its power cap.
       .reaches_power_limit = true,
       .needs_idle_gpu = true,
       .uses_one_queue = true,
       .options = {{.name = "inject",
                    .help = "act out a fault, to see that it is found",
                    .fallback = "none",
                    .choices = {"none", "stuck-bit", "same-memory"}}},
       .workload = workload,
       .metrics = with_titles(metrics(), titles()),
       .cross_check = cross_check}};
}

}  // namespace warpgauge::memtest_suite
