#include <algorithm>
#include <cstring>

#include "kit/program/device.hpp"
#include "kit/program/host_timing.hpp"
#include "kit/program/random.hpp"
#include "kit/program/random_words.cuh"
#include "kit/program/timing.cuh"
#include "kit/program/turns.hpp"

namespace warpgauge {
namespace {

/// One direction of transfer: a source of random words, and a target that can be checked for them.
class Route {
 public:
  Route(cudaMemcpyKind kind, std::uint64_t* host, const Words& gpu)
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

Samples time_one_way(const Route& route, const Planned& planned) {
  if (planned.timer == Timer::gpu)
    return time_on_gpu(route.stream, planned.count, [&] { route.enqueue(); });
  const std::int64_t transfers =
      planned.work.contains("transfers") ? planned.work.at("transfers") : 1;
  const bool waits_for_each = planned.name.ends_with("_sync") || planned.name.starts_with("small_");
  return time_on_host(planned.count, [&] {
    for (std::int64_t left = transfers; left > 0; --left) {
      route.enqueue();
      if (waits_for_each || left == 1) route.stream.wait();
    }
  });
}

Samples time_both_ways(const Route& up, const Route& down, const Planned& planned) {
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
  const std::size_t words = session.workload().front().work.at("transfer_bytes") / 8;
  const Words uploaded{words}, downloaded{words};
  const PinnedBuffer<std::uint64_t> pinned_source{words}, pinned_target{words};
  std::vector<std::uint64_t> pageable(words);

  const auto measure = [&](const Planned& planned) {
    const bool pinned = !planned.name.starts_with("pageable_");
    std::vector<Route> routes;
    if (planned.name.find("d2h") == std::string::npos) {
      routes.emplace_back(cudaMemcpyHostToDevice, pinned ? pinned_source.get() : pageable.data(),
                          uploaded);
    }
    if (planned.name.find("h2d") == std::string::npos) {
      routes.emplace_back(cudaMemcpyDeviceToHost, pinned ? pinned_target.get() : pageable.data(),
                          downloaded);
    }
    for (Route& route : routes) route.prepare(planned.work.at("transfer_bytes"));
    Samples samples = routes.size() == 1 ? time_one_way(routes[0], planned)
                                         : time_both_ways(routes[0], routes[1], planned);
    for (const Route& route : routes) route.verify(planned);
    return samples;
  };
  Workload batches;
  for (const Planned& planned : session.workload()) {
    if (planned.work.contains("transfers")) {
      batches.push_back(planned);
    } else {
      session.log(planned, measure(planned));
    }
  }
  measure_in_turns(session, batches, measure);
}

}  // namespace warpgauge
