#include <map>

#include "kit/program/device.hpp"
#include "kit/program/handles.cuh"
#include "kit/program/host_timing.hpp"
#include "kit/program/random_words.cuh"
#include "kit/program/turns.hpp"

namespace warpgauge {
namespace {

constexpr std::size_t kPageWords = 4096 / sizeof(std::uint32_t);

using Pages = ManagedBuffer<std::uint32_t>;

__global__ void empty_kernel() {}

__global__ void touch_pages(std::uint32_t* words, std::size_t word_count) {
  const std::size_t index = (std::size_t{blockIdx.x} * blockDim.x + threadIdx.x) * kPageWords;
  if (index < word_count) ++words[index];
}

void touch_on_gpu(const Pages& pages, const Stream& stream) {
  constexpr unsigned kThreads = 128;
  const std::size_t blocks = (pages.size() / kPageWords + kThreads - 1) / kThreads;
  touch_pages<<<blocks, kThreads, 0, stream>>>(pages.get(), pages.size());
  stream.wait();
}

void launch_all(const Planned& planned, const Stream& stream) {
  for (std::int64_t left = planned.work.at("launches"); left > 0; --left)
    empty_kernel<<<1, 1, 0, stream>>>();
}

Samples time_async(const Planned& planned, const Stream& stream) {
  return time_on_host(planned.count, [&] {
    launch_all(planned, stream);
    stream.wait();
  });
}

Samples time_sync(const Planned& planned, const Stream& stream) {
  return time_on_host(planned.count, [&] {
    for (std::int64_t left = planned.work.at("launches"); left > 0; --left) {
      empty_kernel<<<1, 1, 0, stream>>>();
      stream.wait();
    }
  });
}

Samples time_graph(const Planned& planned, const Stream& stream) {
  require_success(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal),
                  "cudaStreamBeginCapture");
  launch_all(planned, stream);
  cudaGraph_t captured = nullptr;
  require_success(cudaStreamEndCapture(stream, &captured), "cudaStreamEndCapture");
  const Owner<cudaGraph_t, cudaGraphDestroy> graph{captured};
  std::size_t nodes = 0;
  require_success(cudaGraphGetNodes(graph.get(), nullptr, &nodes), "cudaGraphGetNodes");
  if (static_cast<std::int64_t>(nodes) != planned.work.at("launches")) {
    throw Error{"the graph has " + std::to_string(nodes) + " nodes, not one for each launch"};
  }
  cudaGraphExec_t instantiated = nullptr;
  require_success(cudaGraphInstantiate(&instantiated, graph.get(), 0), "cudaGraphInstantiate");
  const Owner<cudaGraphExec_t, cudaGraphExecDestroy> replay{instantiated};
  return time_on_host(planned.count, [&] {
    require_success(cudaGraphLaunch(replay.get(), stream), "cudaGraphLaunch");
    stream.wait();
  });
}

Samples time_resident(const Planned& planned, const Stream& stream) {
  std::optional<Pages> pages;
  if (const std::int64_t bytes = planned.at.at("managed_bytes"); bytes > 0) {
    pages.emplace(bytes / sizeof(std::uint32_t)).fill_bytes(0);
    touch_on_gpu(*pages, stream);
  }
  return time_sync(planned, stream);
}

Samples time_touched(const Planned& planned, const Stream& stream) {
  const Pages pages(planned.at.at("managed_bytes") / sizeof(std::uint32_t));
  pages.fill_bytes(0);
  std::uint32_t touches = 0;
  Samples samples = time_on_host(planned.count, [&] {
    touch_on_gpu(pages, stream);
    for (std::size_t index = 0; index < pages.size(); index += kPageWords) ++pages.get()[index];
    touches += 2;
  });
  std::uint64_t wrong = 0;
  for (std::size_t index = 0; index < pages.size(); index += kPageWords)
    wrong += pages.get()[index] != touches;
  require_none_wrong(planned, wrong);
  return samples;
}

/// Some virtual GPUs claim managed memory and then refuse to allocate it.
bool has_managed_memory() {
  void* word = nullptr;
  const bool granted = device_attribute(cudaDevAttrManagedMemory) != 0 &&
                       cudaMallocManaged(&word, sizeof(std::uint32_t)) == cudaSuccess;
  const Owner<void*, cudaFree> owner{word};
  cudaGetLastError();  // A refusal is an answer here, and no failure of the next launch.
  return granted;
}

struct Variant {
  Samples (*time)(const Planned&, const Stream&);
  bool uses_managed_memory;
};

const std::map<std::string, Variant> kVariants{{"async", {time_async, false}},
                                               {"sync", {time_sync, false}},
                                               {"graph", {time_graph, false}},
                                               {"managed_resident", {time_resident, true}},
                                               {"managed_touched", {time_touched, true}}};

}  // namespace

void measure_gpu(Session& session) {
  stay_near_gpu();
  const Stream stream;
  const auto measure = [&](const Planned& planned) {
    Samples samples = kVariants.at(planned.name).time(planned, stream);
    finish_gpu_work();
    return samples;
  };
  // The plain launches come first, in a process that has not yet had managed memory.
  Workload plain, managed;
  for (const Planned& planned : session.workload()) {
    (kVariants.at(planned.name).uses_managed_memory ? managed : plain).push_back(planned);
  }
  measure_in_turns(session, plain, measure);
  if (has_managed_memory()) return measure_in_turns(session, managed, measure);
  for (const auto& [name, variant] : kVariants) {
    if (variant.uses_managed_memory)
      session.skip(name, "this GPU offers no managed memory, as is usual for a virtual one");
  }
}

}  // namespace warpgauge
