#include "kit/program/device.hpp"
#include "kit/program/random_words.cuh"
#include "kit/program/session.hpp"
#include "kit/program/timing.cuh"
#include "suites/concurrency/kernels.cuh"

namespace warpgauge {
namespace concurrency_suite {
namespace {

/// A run of words at the same place in each buffer.
struct Slice {
  std::size_t first;
  std::size_t count;
};

class Pipeline {
 public:
  explicit Pipeline(std::size_t words)
      : whole_{0, words}, input_(words), output_(words), data_(words) {
    fill(input_.get());
  }

  Samples time(const Planned& planned) const {
    if (planned.name == "h2d") return time_copy_in(planned);
    if (planned.name == "d2h") return time_copy_out(planned);
    if (planned.name == "kernel") return time_kernel(planned);
    const auto operations = static_cast<int>(planned.at.at("operations"));
    Samples samples =
        planned.name == "serial"
            ? time_on_gpu(main_, planned.count, [&] { process(whole_, operations, main_); })
            : time_overlapped(planned, operations);
    require(planned, output_.get(), kStep.repeated(operations));
    return samples;
  }

 private:
  void copy_in(Slice slice, cudaStream_t stream) const {
    require_success(cudaMemcpyAsync(data_.get() + slice.first, input_.get() + slice.first,
                                    slice.count * 4, cudaMemcpyHostToDevice, stream),
                    "cudaMemcpyAsync");
  }

  void compute(Slice slice, int operations, cudaStream_t stream) const {
    compute_kernel<<<slice.count / 4 / kThreads, kThreads, 0, stream>>>(
        reinterpret_cast<uint4*>(data_.get() + slice.first), kStep, operations);
  }

  void copy_out(Slice slice, cudaStream_t stream) const {
    require_success(cudaMemcpyAsync(output_.get() + slice.first, data_.get() + slice.first,
                                    slice.count * 4, cudaMemcpyDeviceToHost, stream),
                    "cudaMemcpyAsync");
  }

  void process(Slice slice, int operations, cudaStream_t stream) const {
    copy_in(slice, stream);
    compute(slice, operations, stream);
    copy_out(slice, stream);
  }

  Samples time_copy_in(const Planned& planned) const {
    Samples samples = time_on_gpu(main_, planned.count, [&] { copy_in(whole_, main_); });
    require(planned, data_.get(), Step{});
    return samples;
  }

  Samples time_copy_out(const Planned& planned) const {
    fill(data_.get());
    Samples samples = time_on_gpu(main_, planned.count, [&] { copy_out(whole_, main_); });
    require(planned, output_.get(), Step{});
    return samples;
  }

  Samples time_kernel(const Planned& planned) const {
    const auto operations = static_cast<int>(planned.at.at("operations"));
    fill(data_.get());
    std::int64_t launches = 0;
    Samples samples = time_on_gpu(main_, planned.count, [&] {
      compute(whole_, operations, main_);
      ++launches;
    });
    require(planned, data_.get(), kStep.repeated(launches * operations));
    return samples;
  }

  /// Deals the slices out to the streams in turn, between a fork from the timed stream and a join.
  Samples time_overlapped(const Planned& planned, int operations) const {
    const std::vector<Stream> streams(planned.at.at("streams"));
    const std::size_t slices = planned.work.at("slices");
    const std::size_t slice_words = whole_.count / slices;
    const Event event{cudaEventDisableTiming};
    return time_on_gpu(main_, planned.count, [&] {
      for (const Stream& stream : streams) event.order(main_, stream);
      for (std::size_t slice = 0; slice < slices; ++slice) {
        process({slice * slice_words, slice_words}, operations, streams[slice % streams.size()]);
      }
      for (const Stream& stream : streams) event.order(stream, main_);
    });
  }

  // The GPU fills and checks the pinned buffers too: the host would take longer than the samples.

  void fill(std::uint32_t* words) const {
    fill_kernel<<<whole_.count / kThreads, kThreads>>>(words);
    finish_gpu_work();
  }

  void require(const Planned& planned, std::uint32_t* words, Step expected) const {
    require_none_wrong(planned, sum_over(whole_.count, CheckAndSpoil{words, expected}));
  }

  Slice whole_;
  PinnedBuffer<std::uint32_t> input_, output_;
  DeviceBuffer<std::uint32_t> data_;
  Stream main_;
};

}  // namespace
}  // namespace concurrency_suite

void measure_gpu(Session& session) {
  stay_near_gpu();
  const concurrency_suite::Pipeline pipeline(session.workload().front().work.at("buffer_bytes") /
                                             4);
  for (const Planned& planned : session.workload()) session.log(planned, pipeline.time(planned));
}

}  // namespace warpgauge
