#include <algorithm>
#include <cstring>
#include <map>

#include "kit/program/device.hpp"
#include "kit/program/host_timing.hpp"
#include "kit/program/random.hpp"
#include "kit/program/random_words.cuh"
#include "kit/program/timing.cuh"
#include "kit/program/turns.hpp"

namespace warpgauge {
namespace {

enum class Direction { to_gpu, from_gpu, both };
enum class HostMemory { pinned, pageable };
enum class Waiting { after_last_copy, after_each_copy };

struct Variant {
  Direction direction;
  HostMemory memory;
  Waiting waiting;
};

const std::map<std::string, Variant> kVariants{
    {"pinned_h2d", {Direction::to_gpu, HostMemory::pinned, Waiting::after_last_copy}},
    {"pinned_d2h", {Direction::from_gpu, HostMemory::pinned, Waiting::after_last_copy}},
    {"pinned_both", {Direction::both, HostMemory::pinned, Waiting::after_last_copy}},
    {"pageable_h2d", {Direction::to_gpu, HostMemory::pageable, Waiting::after_last_copy}},
    {"pageable_d2h", {Direction::from_gpu, HostMemory::pageable, Waiting::after_last_copy}},
    {"null_h2d", {Direction::to_gpu, HostMemory::pinned, Waiting::after_last_copy}},
    {"null_d2h", {Direction::from_gpu, HostMemory::pinned, Waiting::after_last_copy}},
    {"null_h2d_sync", {Direction::to_gpu, HostMemory::pinned, Waiting::after_each_copy}},
    {"null_d2h_sync", {Direction::from_gpu, HostMemory::pinned, Waiting::after_each_copy}},
    {"small_h2d", {Direction::to_gpu, HostMemory::pinned, Waiting::after_each_copy}},
    {"small_d2h", {Direction::from_gpu, HostMemory::pinned, Waiting::after_each_copy}}};

/// A copy in one direction: a source of random words, and a target that can be checked for them.
class Transfer {
 public:
  Transfer(cudaMemcpyKind kind, std::uint64_t* host, const Words& gpu)
      : kind_(kind), host_(host), gpu_(gpu) {}

  /// Fills the first `bytes` of the source, and those of the target with something else.
  void prepare(std::size_t bytes) {
    bytes_ = bytes;
    fill_random(gpu_, uploads() ? kSeed + 1 : kSeed);
    for (std::size_t index = 0; index < word_count(); ++index) {
      host_[index] = uploads() ? random_bits(kSeed, index) : ~random_bits(kSeed, index);
    }
  }

  void enqueue() const {
    require_success(uploads() ? cudaMemcpyAsync(gpu_.get(), host_, bytes_, kind_, stream)
                              : cudaMemcpyAsync(host_, gpu_.get(), bytes_, kind_, stream),
                    "cudaMemcpyAsync");
  }

  void verify(const Planned& planned) const {
    if (bytes_ < sizeof *host_) return verify_first_bytes(planned);
    if (uploads())
      return require_none_wrong(planned, count_not_random(gpu_.get(), word_count(), kSeed));
    std::uint64_t wrong = 0;
    for (std::size_t index = 0; index < word_count(); ++index)
      wrong += host_[index] != random_bits(kSeed, index);
    require_none_wrong(planned, wrong);
  }

  Stream stream;

 private:
  [[nodiscard]] bool uploads() const { return kind_ == cudaMemcpyHostToDevice; }
  [[nodiscard]] std::size_t word_count() const { return (bytes_ + 7) / 8; }

  void verify_first_bytes(const Planned& planned) const {
    std::uint64_t found = 0;
    require_success(
        cudaMemcpy(&found, uploads() ? gpu_.get() : host_, sizeof found, cudaMemcpyDefault),
        "cudaMemcpy");
    const std::uint64_t expected = random_bits(kSeed, 0);
    require_none_wrong(planned, std::memcmp(&found, &expected, bytes_) != 0);
  }

  cudaMemcpyKind kind_;
  std::uint64_t* host_;
  const Words& gpu_;
  std::size_t bytes_ = 0;
};

Samples time_one_way(const Transfer& transfer, const Planned& planned) {
  if (planned.timer == Timer::gpu)
    return time_on_gpu(transfer.stream, planned.count, [&] { transfer.enqueue(); });
  const std::int64_t copies = planned.work.contains("transfers") ? planned.work.at("transfers") : 1;
  const bool waits_for_each = kVariants.at(planned.name).waiting == Waiting::after_each_copy;
  return time_on_host(planned.count, [&] {
    for (std::int64_t left = copies; left > 0; --left) {
      transfer.enqueue();
      if (waits_for_each || left == 1) transfer.stream.wait();
    }
  });
}

Samples time_both_ways(const Transfer& up, const Transfer& down, const Planned& planned) {
  const Event fork{cudaEventDisableTiming}, join{cudaEventDisableTiming};
  return time_on_gpu(up.stream, planned.count, [&] {
    fork.order(up.stream, down.stream);
    up.enqueue();
    down.enqueue();
    join.order(down.stream, up.stream);
  });
}

}  // namespace

void measure_gpu(Session& session) {
  stay_near_gpu();
  const std::size_t most_bytes =
      session.is_trial() ? 4 * kMiB : session.workload().front().work.at("transfer_bytes");
  const std::size_t words = most_bytes / 8;
  const Words uploaded{words}, downloaded{words};
  const PinnedBuffer<std::uint64_t> pinned_source{words};
  std::vector<std::uint64_t> pageable(words);
  // WSL pins one such buffer but not two. Only copying both ways at once needs the second.
  std::optional<PinnedBuffer<std::uint64_t>> second_pinned;
  try {
    second_pinned.emplace(words);
  } catch (const Unsupported& refusal) {
    session.skip("pinned_both", refusal.what());
  }
  std::uint64_t* const pinned_target = second_pinned ? second_pinned->get() : pinned_source.get();

  const auto measure = [&](const Planned& planned) {
    const Variant& variant = kVariants.at(planned.name);
    const bool pinned = variant.memory == HostMemory::pinned;
    std::vector<Transfer> transfers;
    if (variant.direction != Direction::from_gpu) {
      transfers.emplace_back(cudaMemcpyHostToDevice, pinned ? pinned_source.get() : pageable.data(),
                             uploaded);
    }
    if (variant.direction != Direction::to_gpu) {
      transfers.emplace_back(cudaMemcpyDeviceToHost, pinned ? pinned_target : pageable.data(),
                             downloaded);
    }
    for (Transfer& transfer : transfers)
      transfer.prepare(std::min<std::size_t>(planned.work.at("transfer_bytes"), most_bytes));
    Samples samples = transfers.size() == 1 ? time_one_way(transfers[0], planned)
                                            : time_both_ways(transfers[0], transfers[1], planned);
    for (const Transfer& transfer : transfers) transfer.verify(planned);
    return samples;
  };
  Workload batches;
  for (const Planned& planned : session.workload()) {
    if (kVariants.at(planned.name).direction == Direction::both && !second_pinned) continue;
    if (planned.work.contains("transfers")) {
      batches.push_back(planned);
    } else {
      session.log(planned, measure(planned));
    }
  }
  measure_in_turns(session, batches, measure);
}

}  // namespace warpgauge
